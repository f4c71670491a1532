#pragma once

#include <string>

#include "tools/lab/objects.hpp"

namespace trimtab::lab {

// What the benchmark and the replay both measure with.

/// A Deployment with the settings, probes and volumes of a usual service.
Workload typical_service(const std::string& name);
/// A node that holds 20 images.
Node typical_node(const std::string& name);

/// Plugins for `policy_with`: one strategy without nodeFit, and seven with it.
inline constexpr const char* light_plugins = "RemovePodsViolatingNodeTaints: {}";
inline constexpr const char* full_plugins = R"(
    DefaultEvictor: {nodeFit: true}
    RemovePodsViolatingNodeTaints: {}
    RemovePodsViolatingNodeAffinity: {nodeAffinityType: [requiredDuringSchedulingIgnoredDuringExecution]}
    RemovePodsViolatingInterPodAntiAffinity: {}
    RemovePodsHavingTooManyRestarts: {podRestartThreshold: 60}
    RemovePodsViolatingTopologySpreadConstraint: {}
    RemoveDuplicates: {}
    LowNodeUtilization: {thresholds: {cpu: 25, memory: 25}, targetThresholds: {cpu: 95, memory: 95}})";

}  // namespace trimtab::lab
