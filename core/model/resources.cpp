#include "core/model/resources.hpp"

#include <algorithm>

#include "core/base/hash.hpp"
#include "core/model/keys.hpp"

namespace trimtab {
namespace {

std::int64_t Resources::* fixed_field(const Symbol& name) {
  if (name == keys::cpu) return &Resources::cpu;
  if (name == keys::memory) return &Resources::memory;
  if (name == keys::pods) return &Resources::pods;
  if (name == keys::ephemeral_storage) return &Resources::ephemeral_storage;
  return nullptr;
}

template <class Operation>
void combine(Resources& into, const Resources& other, Operation operation) {
  into.cpu = operation(into.cpu, other.cpu);
  into.memory = operation(into.memory, other.memory);
  into.ephemeral_storage = operation(into.ephemeral_storage, other.ephemeral_storage);
  into.pods = operation(into.pods, other.pods);
  for (const auto& [name, amount] : other.extended) into.set(name, operation(into.get(name), amount));
}

// Sums wrap instead of overflowing, so that subtracting an absurd request restores the total.
constexpr auto wrapping_sum = [](std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) + static_cast<std::uint64_t>(right));
};

constexpr auto wrapping_difference = [](std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) - static_cast<std::uint64_t>(right));
};

}  // namespace

std::int64_t Resources::get_other(const Symbol& name) const {
  if (const auto field = fixed_field(name)) return this->*field;
  for (const auto& [key, amount] : extended) {
    if (key == name) return amount;
  }
  return 0;
}

void Resources::set(const Symbol& name, std::int64_t amount) {
  if (const auto field = fixed_field(name)) {
    this->*field = amount;
    return;
  }
  auto place =
      std::ranges::lower_bound(extended, name, {}, [](const auto& entry) -> const Symbol& { return entry.first; });
  if (place == extended.end() || place->first != name) place = extended.emplace(place, name, 0);
  place->second = amount;
  if (amount == 0) extended.erase(place);
}

Resources& Resources::operator+=(const Resources& other) {
  combine(*this, other, wrapping_sum);
  return *this;
}

Resources& Resources::operator-=(const Resources& other) {
  combine(*this, other, wrapping_difference);
  return *this;
}

void Resources::raise_to(const Resources& other) {
  combine(*this, other, [](std::int64_t left, std::int64_t right) { return std::max(left, right); });
}

bool Resources::fits_in(const Resources& room) const {
  const auto fits = [](std::int64_t amount, std::int64_t free) { return amount <= 0 || amount <= free; };
  return fits(cpu, room.cpu) && fits(memory, room.memory) && fits(ephemeral_storage, room.ephemeral_storage) &&
         fits(pods, room.pods) &&
         std::ranges::all_of(extended, [&](const auto& entry) { return fits(entry.second, room.get(entry.first)); });
}

std::vector<Symbol> Resources::names() const {
  std::vector<Symbol> found;
  for (const Symbol* name : {&keys::cpu, &keys::memory, &keys::ephemeral_storage, &keys::pods}) {
    if (get(*name) != 0) found.push_back(*name);
  }
  for (const auto& entry : extended) found.push_back(entry.first);
  return found;
}

Footprint& Footprint::operator+=(const Footprint& other) {
  requests += other.requests;
  scored_cpu = wrapping_sum(scored_cpu, other.scored_cpu);
  scored_memory = wrapping_sum(scored_memory, other.scored_memory);
  return *this;
}

Footprint& Footprint::operator-=(const Footprint& other) {
  requests -= other.requests;
  scored_cpu = wrapping_difference(scored_cpu, other.scored_cpu);
  scored_memory = wrapping_difference(scored_memory, other.scored_memory);
  return *this;
}

std::size_t hash_value(const Footprint& footprint) {
  const Resources& requests = footprint.requests;
  std::size_t hash = 0;
  for (const std::int64_t amount : {requests.cpu, requests.memory, requests.ephemeral_storage}) {
    hash = mix(hash, static_cast<std::size_t>(amount));
  }
  for (const auto& [name, amount] : requests.extended) hash = mix(hash + name.hash(), static_cast<std::size_t>(amount));
  return hash;
}

}  // namespace trimtab
