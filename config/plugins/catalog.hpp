#pragma once

#include <span>

#include "config/plugins/common.hpp"

namespace trimtab::config {

using ArgsReader = void(Fields& args, const Surroundings& around, Draft& draft);

struct StrategyKind {
  std::string_view name;
  /// `deschedule` or `balance`.
  std::string_view point;
  ArgsReader* read;
  /// Upstream wants a `pluginConfig` entry for its strategies, and Koordinator ignores unknown keys in theirs.
  bool upstream;
};

inline constexpr std::string_view default_evictor = "DefaultEvictor";
inline constexpr std::string_view migration_controller = "MigrationController";

std::span<const StrategyKind> strategy_kinds();
/// Letter case does not count. Null if there is none.
const StrategyKind* find_strategy_kind(std::string_view name);

/// Adds the strategy to the profile and its source to the policy, or warns at `line` that it is idle.
void enable(Draft draft, Profile& profile, Policy& policy, Diagnostics& diagnostics, int line);

ArgsReader read_pod_lifetime, read_failed_pods, read_too_many_restarts, read_node_taints, read_node_affinity,
    read_inter_pod_anti_affinity, read_preferred_pod_affinity, read_duplicates, read_topology_spread, read_make_room;
ArgsReader read_low_node_utilization, read_high_node_utilization, read_load_aware;
ArgsReader read_low_node_load, read_custom_priority, read_fragmentation_aware, read_scale_down_bin_pack;

}  // namespace trimtab::config
