#include "core/base/interned.hpp"

#include <mutex>

#include <absl/container/flat_hash_set.h>

namespace trimtab::pool {
namespace {

struct Probe {
  const void* type;
  std::size_t hash;
  absl::FunctionRef<bool(const Entry&)> equals;
};

struct EntryHash {
  using is_transparent = void;
  std::size_t operator()(const Entry* entry) const { return absl::HashOf(entry->hash); }
  std::size_t operator()(const Probe& probe) const { return absl::HashOf(probe.hash); }
};

struct EntryEquals {
  using is_transparent = void;
  bool operator()(const Entry* left, const Entry* right) const { return left == right; }
  bool operator()(const Entry* entry, const Probe& probe) const {
    return entry->hash == probe.hash && entry->type == probe.type && probe.equals(*entry);
  }
};

struct Table {
  std::mutex mutex;
  absl::flat_hash_set<Entry*, EntryHash, EntryEquals> entries;
};

// Never destroyed, since values with static storage release their entries during exit.
Table& table() {
  static auto* const instance = new Table;
  return *instance;
}

Entry* share_locked(const Probe& probe) {
  const auto found = table().entries.find(probe);
  if (found == table().entries.end()) return nullptr;
  (*found)->references.fetch_add(1, std::memory_order_relaxed);
  return *found;
}

}  // namespace

Entry* acquire(const void* type, std::size_t hash, absl::FunctionRef<bool(const Entry&)> equals,
               absl::FunctionRef<std::unique_ptr<Entry>()> make) {
  const Probe probe{type, hash, equals};
  {
    const std::scoped_lock lock(table().mutex);
    if (Entry* known = share_locked(probe)) return known;
  }
  // A value may hold interned parts, so it is made, and destroyed if it loses the race, outside the lock.
  std::unique_ptr<Entry> fresh = make();
  const std::scoped_lock lock(table().mutex);
  if (Entry* known = share_locked(probe)) return known;
  table().entries.insert(fresh.get());
  return fresh.release();
}

void release(Entry* entry) noexcept {
  // Only the step to zero needs the lock: that is when a lookup could otherwise revive a dying entry.
  for (auto count = entry->references.load(std::memory_order_relaxed); count > 1;) {
    if (entry->references.compare_exchange_weak(count, count - 1, std::memory_order_acq_rel)) return;
  }
  {
    const std::scoped_lock lock(table().mutex);
    if (entry->references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    table().entries.erase(entry);
  }
  delete entry;
}

std::size_t size() {
  const std::scoped_lock lock(table().mutex);
  return table().entries.size();
}

}  // namespace trimtab::pool
