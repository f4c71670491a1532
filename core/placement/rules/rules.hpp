#pragma once

#include "core/base/result.hpp"
#include "core/placement/rules/question.hpp"
#include "core/placement/rules/sieve.hpp"
#include "core/placement/scores.hpp"

// The scheduler's plugins. Each filter takes nodes out of the sieve; each score adds to the sheet of those left.
namespace trimtab::placing {

/// NodeUnschedulable, TaintToleration and NodeAffinity.
void filter_nodes(Question& question, Sieve& sieve);
void filter_ports(Question& question, Sieve& sieve);
void filter_resources(Question& question, Sieve& sieve);
/// VolumeRestrictions, NodeVolumeLimits, VolumeBinding and VolumeZone. Fails with what it cannot judge.
Result<> filter_volumes(Question& question, Sieve& sieve);
void filter_spread(Question& question, Sieve& sieve);
void filter_pod_affinity(Question& question, Sieve& sieve);

void score_taints(Question& question, const SchedulerProfile& profile, ScoreSheet& sheet);
void score_node_affinity(Question& question, const SchedulerProfile& profile, ScoreSheet& sheet);
void score_images(Question& question, const SchedulerProfile& profile, ScoreSheet& sheet);
/// NodeResourcesFit and NodeResourcesBalancedAllocation.
void score_resources(Question& question, const SchedulerProfile& profile, ScoreSheet& sheet);
void score_spread(Question& question, const SchedulerProfile& profile, ScoreSheet& sheet);
void score_pod_affinity(Question& question, const SchedulerProfile& profile, ScoreSheet& sheet);

}  // namespace trimtab::placing
