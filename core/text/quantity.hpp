#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/result.hpp"

namespace trimtab {

/// A Kubernetes quantity such as `250m`, `1.5Gi` or `2e3`. The integers are rounded away from zero, as Kubernetes
/// rounds them, and stop at the largest that fits.
struct Quantity {
  std::int64_t units = 0;
  std::int64_t millis = 0;
  /// Not rounded, for measurements such as `1234567n`.
  double value = 0;

  /// In the scheduler's unit for this resource: millicores for `cpu`, else whole units.
  std::int64_t amount_of(std::string_view resource) const { return resource == "cpu" ? millis : units; }
};

/// The failure does not quote `text`.
Result<Quantity> parse_quantity(std::string_view text);

}  // namespace trimtab
