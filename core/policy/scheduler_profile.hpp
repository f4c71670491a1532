#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/base/symbol.hpp"

namespace trimtab {

/// How one profile of kube-scheduler scores nodes. The defaults are those of 1.34.
struct SchedulerProfile {
  enum class Fit : std::uint8_t { least_allocated, most_allocated, requested_to_capacity_ratio };
  using Weights = std::vector<std::pair<Symbol, std::int64_t>>;

  Symbol name{"default-scheduler"};
  /// Zero disables a plugin's score.
  std::int64_t taint_weight = 3;
  std::int64_t node_affinity_weight = 2;
  std::int64_t pod_affinity_weight = 2;
  std::int64_t spread_weight = 2;
  std::int64_t fit_weight = 1;
  std::int64_t balanced_weight = 1;
  std::int64_t image_weight = 1;
  Fit fit = Fit::least_allocated;
  Weights fit_resources{{Symbol("cpu"), 1}, {Symbol("memory"), 1}};
  Weights balanced_resources{{Symbol("cpu"), 1}, {Symbol("memory"), 1}};
  /// Points of (utilization 0 to 100, score 0 to 10).
  std::vector<std::pair<std::int64_t, std::int64_t>> shape;
  std::int64_t hard_pod_affinity_weight = 1;
  /// `defaultingType: System`.
  bool system_default_spread = true;
  /// Zero adapts to the cluster's size.
  std::int32_t percentage_of_nodes_to_score = 0;

  bool operator==(const SchedulerProfile&) const = default;
};

}  // namespace trimtab
