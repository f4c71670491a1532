#include "config/plugins/catalog.hpp"

#include <algorithm>
#include <array>

namespace trimtab::config {

std::span<const StrategyKind> strategy_kinds() {
  static constexpr auto kinds = std::to_array<StrategyKind>({
      {"PodLifeTime", "deschedule", read_pod_lifetime, true},
      {"RemoveFailedPods", "deschedule", read_failed_pods, true},
      {"RemovePodsHavingTooManyRestarts", "deschedule", read_too_many_restarts, true},
      {"RemovePodsViolatingNodeTaints", "deschedule", read_node_taints, true},
      {"RemovePodsViolatingNodeAffinity", "deschedule", read_node_affinity, true},
      {"RemovePodsViolatingInterPodAntiAffinity", "deschedule", read_inter_pod_anti_affinity, true},
      {"RemoveDuplicates", "balance", read_duplicates, true},
      {"LowNodeUtilization", "balance", read_low_node_utilization, true},
      {"HighNodeUtilization", "balance", read_high_node_utilization, true},
      {"RemovePodsViolatingTopologySpreadConstraint", "balance", read_topology_spread, true},
      {"LoadAware", "balance", read_load_aware, false},
      {"LowNodeLoad", "balance", read_low_node_load, false},
      {"CustomPriority", "balance", read_custom_priority, false},
      {"FragmentationAware", "balance", read_fragmentation_aware, false},
      {"ScaleDownBinPack", "balance", read_scale_down_bin_pack, false},
      {"MakeRoomForPendingPods", "balance", read_make_room, false},
      {"RemovePodsViolatingPreferredPodAffinity", "balance", read_preferred_pod_affinity, false},
  });
  return kinds;
}

const StrategyKind* find_strategy_kind(std::string_view name) {
  for (const StrategyKind& kind : strategy_kinds()) {
    if (same_ignoring_case(kind.name, name)) return &kind;
  }
  return nullptr;
}

void enable(Draft draft, Profile& profile, Policy& policy, Diagnostics& diagnostics, int line) {
  if (!draft.idle.empty()) {
    diagnostics.warn(line, draft.strategy.name, "does nothing, because " + draft.idle);
    return;
  }
  if (draft.source) {
    auto& sources = policy.usage_sources;
    const auto index = static_cast<std::size_t>(std::ranges::find(sources, *draft.source) - sources.begin());
    if (index == sources.size()) sources.push_back(*draft.source);
    std::get<LoadBalanceArgs>(draft.strategy.args).source = index;
  }
  if (draft.adjust_profile) draft.adjust_profile(profile);
  profile.strategies.push_back(std::move(draft.strategy));
}

}  // namespace trimtab::config
