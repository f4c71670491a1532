#include "tests/config/loading.hpp"

namespace trimtab::config {
namespace {

std::string v1alpha1(std::string_view name, std::string_view params, std::string_view top = "") {
  return fmt::format(
      "apiVersion: descheduler/v1alpha1\nkind: DeschedulerPolicy\nstrategies:\n  {}:\n    enabled: true\n    weight: "
      "5\n    params: {{{}}}\n{}",
      name, params, top);
}

TEST(V1alpha1, MeansWhatItsV1alpha2FormMeans) {
  // The strategy, its params, the top level, and then the strategy's and the evictor's args in v1alpha2.
  const std::vector<std::array<std::string_view, 5>> cases{
      {"RemoveDuplicates",
       "removeDuplicates: {excludeOwnerKinds: [Job]}, labelSelector: {matchLabels: {a: b}}, thresholdPriority: 9",
       "evictLocalStoragePods: true\nignorePvcPods: true", "excludeOwnerKinds: [Job]",
       "labelSelector: {matchLabels: {a: b}}, priorityThreshold: {value: 9}, evictLocalStoragePods: true, "
       "ignorePvcPods: true"},
      {"LowNodeUtilization",
       "nodeFit: true, namespaces: {exclude: [a]}, nodeResourceUtilizationThresholds: {numberOfNodes: 2, thresholds: "
       "{cpu: 20}, targetThresholds: {pods: 50}}",
       "",
       "evictableNamespaces: {exclude: [a]}, numberOfNodes: 2, thresholds: {cpu: 20, pods: 50}, targetThresholds: "
       "{cpu: 100, pods: 50}",
       "nodeFit: true"},
      {"HighNodeUtilization",
       "thresholdPriorityClassName: low, nodeResourceUtilizationThresholds: {thresholds: {cpu: 20}}", "",
       "thresholds: {cpu: 20}", "priorityThreshold: {name: low}"},
      {"PodLifeTime", "maxPodLifeTimeSeconds: 60", "", "maxPodLifeTimeSeconds: 60", ""},
      {"PodLifeTime",
       "podLifeTime: {maxPodLifeTimeSeconds: 60, podStatusPhases: [Pending], states: [Running]}, namespaces: {include: "
       "[a]}",
       "", "maxPodLifeTimeSeconds: 60, states: [Pending, Running], namespaces: {include: [a]}", ""},
      {"RemoveFailedPods", "failedPods: {reasons: [Evicted], includingInitContainers: true}", "",
       "reasons: [Evicted], includingInitContainers: true", ""},
      {"RemovePodsHavingTooManyRestarts", "podsHavingTooManyRestarts: {podRestartThreshold: 3}", "",
       "podRestartThreshold: 3", ""},
      {"RemovePodsViolatingNodeTaints", "includedTaints: [a], labelSelector: {matchLabels: {a: b}}", "",
       "includedTaints: [a], labelSelector: {matchLabels: {a: b}}", ""},
      {"RemovePodsViolatingNodeAffinity", "nodeAffinityType: [requiredDuringSchedulingIgnoredDuringExecution]", "",
       "nodeAffinityType: [requiredDuringSchedulingIgnoredDuringExecution]", ""},
      {"RemovePodsViolatingInterPodAntiAffinity", "", "", "", ""},
      {"RemovePodsViolatingTopologySpreadConstraint", "includeSoftConstraints: true", "",
       "constraints: [DoNotSchedule, ScheduleAnyway]", ""},
  };
  for (const auto& [name, params, top, args, evictor] : cases) {
    Policy expected = valid(with_strategy(name, args, "", evictor)).policy;
    expected.profiles[0].name = fmt::format("strategy-{}-profile", name);
    EXPECT_TRUE(valid(v1alpha1(name, params, top)).policy == expected) << params;
  }
}

TEST(V1alpha1, RunsOnlyWhatIsEnabled) {
  EXPECT_EQ(
      valid(v1alpha1("RemoveDuplicates", "",
                     "  PodLifeTime: {params: {maxPodLifeTimeSeconds: 1}}\n  LowNodeUtilization: {enabled: false}"))
          .policy.profiles.size(),
      1U);
}

TEST(V1alpha1, SaysWhereReleasesDiffer) {
  expect_warnings({
      {v1alpha1("RemoveDuplicates", "", "maxNoOfPodsToEvictPerNode: 0"), "before descheduler v0.23"},
      {v1alpha1("RemoveFailedPods", ""), "before v0.27"},
      {v1alpha1("HighNodeUtilization", "nodeResourceUtilizationThresholds: {numberOfNodes: 2, thresholds: {cpu: 20}}"),
       "before v0.22"},
      {v1alpha1("RemovePodsHavingTooManyRestarts",
                "podsHavingTooManyRestarts: {podRestartThreshold: 3, nodeFit: true}"),
       "directly under params"},
  });
}

TEST(V1alpha1, RefusesMistakesAtTheirLines) {
  expect_refusals({
      {v1alpha1("RemoveDuplicate", ""),
       "p:4: error: strategies.RemoveDuplicate: unknown strategy; did you mean RemoveDuplicates?"},
      {v1alpha1("RemoveDuplicates", "excludeOwnerKinds: [Job]"),
       "p:7: error: RemoveDuplicates.params.excludeOwnerKinds"},
      {v1alpha1("PodLifeTime", "podLifeTime: {maxPodLifeTimeSeconds: 1d}"),
       "p:7: error: PodLifeTime.maxPodLifeTimeSeconds"},
      {v1alpha1("RemovePodsViolatingNodeAffinity", ""), "nodeAffinityType"},
  });
}

}  // namespace
}  // namespace trimtab::config
