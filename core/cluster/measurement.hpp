#pragma once

#include "core/model/usage.hpp"

namespace trimtab {

/// What one usage source says of one node, in millicores and bytes.
struct Measurement {
  /// The newest sample, which averages over the `window` before `at`.
  Load latest;
  Time at;
  Duration window{};
  /// Earlier samples that a question about sustained load may need, oldest first.
  std::vector<std::pair<Time, Load>> earlier;
  std::shared_ptr<const PodLoads> pods;
};

using MeasurementPtr = std::shared_ptr<const Measurement>;

}  // namespace trimtab
