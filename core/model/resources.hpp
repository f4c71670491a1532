#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/model/keys.hpp"

namespace trimtab {

/// Amounts in the scheduler's units: millicores for cpu, whole units rounded up for everything else.
struct Resources {
  std::int64_t cpu = 0;
  std::int64_t memory = 0;
  std::int64_t ephemeral_storage = 0;
  std::int64_t pods = 0;
  /// Every other resource, sorted by name and without zeros.
  std::vector<std::pair<Symbol, std::int64_t>> extended;

  std::int64_t get(const Symbol& name) const {
    return name == keys::cpu ? cpu : name == keys::memory ? memory : get_other(name);
  }
  void set(const Symbol& name, std::int64_t amount);
  Resources& operator+=(const Resources& other);
  Resources& operator-=(const Resources& other);
  /// Raises each amount to at least that of `other`.
  void raise_to(const Resources& other);
  /// Whether `room` has enough of everything that is asked for here.
  bool fits_in(const Resources& room) const;
  /// The resources whose amount is not zero.
  std::vector<Symbol> names() const;
  bool operator==(const Resources&) const = default;

 private:
  std::int64_t get_other(const Symbol& name) const;
};

/// What pods take from a node, as the scheduler counts it.
struct Footprint {
  Resources requests;
  /// The requests that scoring uses, where a container without one counts 100m and 200Mi.
  std::int64_t scored_cpu = 0;
  std::int64_t scored_memory = 0;

  Footprint& operator+=(const Footprint& other);
  Footprint& operator-=(const Footprint& other);
  bool operator==(const Footprint&) const = default;
};

std::size_t hash_value(const Footprint& footprint);

}  // namespace trimtab
