#include "core/model/labels.hpp"

#include <algorithm>

#include <absl/strings/numbers.h>

#include "core/base/hash.hpp"

namespace trimtab {

Labels::Labels(std::initializer_list<std::pair<std::string_view, std::string_view>> entries) {
  for (const auto& [key, text] : entries) set(Symbol(key), Symbol(text));
}

std::string_view Labels::value(const Symbol& key) const {
  const Symbol* found = find(key);
  return found ? std::string_view(found->str()) : std::string_view();
}

void Labels::set(Symbol key, Symbol value) {
  // The API server sends keys in order, so appending is the usual case.
  const bool last = entries_.empty() || entries_.back().first < key;
  const auto place = last ? entries_.end() : std::ranges::lower_bound(entries_, key, {}, &Entry::first);
  if (place != entries_.end() && place->first == key) {
    place->second = std::move(value);
  } else {
    entries_.emplace(place, std::move(key), std::move(value));
  }
}

void Labels::erase(const Symbol& key) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.first == key; });
}

bool Requirement::accepts(const Symbol* value) const {
  switch (op) {
    case Operator::in:
      return value && std::ranges::find(values, *value) != values.end();
    case Operator::not_in:
      return !value || std::ranges::find(values, *value) == values.end();
    case Operator::exists:
      return value != nullptr;
    case Operator::does_not_exist:
      return value == nullptr;
    case Operator::greater:
    case Operator::less:
      break;
  }
  std::int64_t number = 0;
  std::int64_t bound = 0;
  if (!value || values.size() != 1 || !absl::SimpleAtoi(value->str(), &number) ||
      !absl::SimpleAtoi(values.front().str(), &bound)) {
    return false;
  }
  return op == Operator::greater ? number > bound : number < bound;
}

Selector Selector::of(const Labels& labels) {
  Selector selector;
  for (const auto& [key, value] : labels) selector.requirements.push_back({key, Operator::in, {value}});
  return selector;
}

bool Selector::matches(const Labels& labels) const {
  return std::ranges::all_of(requirements,
                             [&](const Requirement& rule) { return rule.accepts(labels.find(rule.key)); });
}

std::size_t hash_value(const Labels& labels) {
  std::size_t hash = 0;
  for (const auto& [key, value] : labels) hash = mix(mix(hash, key.hash()), value.hash());
  return hash;
}

std::size_t hash_value(const Selector& selector) {
  std::size_t hash = 0;
  for (const Requirement& rule : selector.requirements) {
    hash = mix(mix(hash, rule.key.hash()), static_cast<std::size_t>(rule.op));
    for (const Symbol& value : rule.values) hash = mix(hash, value.hash());
  }
  return hash;
}

}  // namespace trimtab
