#pragma once

#include <utility>

#include <absl/container/flat_hash_map.h>

#include "core/base/containers.hpp"
#include "core/base/uid.hpp"

namespace trimtab::wire {

/// What was decoded from bytes with a given digest. A value that goes unused for a generation is forgotten, so that
/// the workloads of the past are not kept alive.
template <class T>
class DigestCache {
 public:
  /// A generation ends with that many values, or four times as many lookups.
  explicit DigestCache(std::size_t generation) : generation_(generation) {}

  /// Valid until the next call.
  const T* find(Uid digest) {
    if (++lookups_ > 4 * generation_ || young_.size() >= generation_) {
      lookups_ = 0;
      old_ = std::exchange(young_, {});
    }
    if (const T* known = find_in(young_, digest)) return known;
    auto aged = old_.extract(digest);
    return aged ? &young_.insert(std::move(aged)).position->second : nullptr;
  }

  void keep(Uid digest, T&& value) { young_.emplace(digest, std::move(value)); }

 private:
  std::size_t generation_;
  std::size_t lookups_ = 0;
  absl::flat_hash_map<Uid, T> young_;
  absl::flat_hash_map<Uid, T> old_;
};

}  // namespace trimtab::wire
