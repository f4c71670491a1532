#pragma once

#include <optional>

#include "core/budgets/health.hpp"
#include "core/planner/obstacle.hpp"

namespace trimtab {

/// The limits of Koordinator's MigrationController.
class MigrationLimits {
 public:
  std::optional<Obstacle> check(const Pod& pod, const Migration& rules, const Health& health,
                                const Tracker::Moves& moves, Time now) const;
  /// Takes a token from the pod's workload and namespace.
  void charge(const Pod& pod, const Migration& rules, const Health& health, Time now);

 private:
  absl::flat_hash_map<Uid, TokenBucket> buckets_;
};

/// How many of `replicas` pods a per-workload limit allows; by their number if the limit is unset.
std::int32_t workload_allowance(const std::optional<Amount>& limit, std::int32_t replicas);

}  // namespace trimtab
