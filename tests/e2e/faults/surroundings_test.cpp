#include "tests/e2e/faults/fixture.hpp"

namespace trimtab::lab {
namespace {

using Surroundings = FaultTest;
using testing::HasSubstr;

TEST_F(Surroundings, TheDefinitionOfJobsComesAndGoes) {
  lab.deploy({.name = "web", .on = {"a"}});
  Agent& agent = start_ready({.policy = R"(
apiVersion: descheduler/v1alpha2
kind: DeschedulerConfiguration
deschedulingInterval: 1m
healthzBindAddress: 127.0.0.1:0
metricsBindAddress: 127.0.0.1:0
leaderElection: {leaderElect: false}
profiles:
- plugins: {deschedule: {enabled: [{name: RemovePodsViolatingNodeTaints}]}}
  pluginConfig:
  - name: MigrationController
    args: {defaultJobMode: EvictDirectly, skipCheckExpectedReplicas: true, objectLimiters: {workload: {duration: 0s}}})",
                              .flags = {"--watch.heartbeat=500ms"},
                              .interval = ""});
  EXPECT_THAT(agent.log(), testing::ContainsRegex("hidden=[^ ]*podmigrationjobs"));

  const Json definition = lab.api().create(read_file("deploy/crds/podmigrationjobs.yaml"));
  const std::string jobs = "/apis/scheduling.koordinator.sh/v1alpha1/podmigrationjobs";
  await("the definition", [&] { return lab.api().send("GET", jobs).ok(); });
  lab.api().post(jobs,
                 R"({apiVersion: scheduling.koordinator.sh/v1alpha1, kind: PodMigrationJob, metadata: {name: move},
                           spec: {podRef: {namespace: default, name: web-first-0}}})");
  lab.await_layout("web", {{"b", 1}});

  lab.api().remove("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/" + name_of(definition));
  agent.await_log("cannot watch podmigrationjobs");
  lab.taint("b");
  lab.await_layout("web", {{"a", 1}});
  expect_evictions(2, 0s);
}

TEST_F(Surroundings, AnAgentWithAWrongClockSaysSoAndEvictsNothingUntilItIsRestartedWithARightOne) {
  lab.deploy({.name = "web", .on = {"a"}});
  const Path skew = lab.files().write("skew", "");
  const Launch launch{
      .policy = policy_with("{PodLifeTime: {maxPodLifeTimeSeconds: 1800}, RemovePodsViolatingNodeTaints: {}}"),
      .flags = {"--leader-elect"},
      .environment = {"LD_PRELOAD=" + built("libskewed_clock.so").string(), "TRIMTAB_SKEW_FILE=" + skew.string()}};
  Agent& wrong = start_unready(launch);
  EXPECT_EQ(wrong.wait(), 1);
  EXPECT_THAT(wrong.log(), HasSubstr("clock is 60 min ahead of the API server's"));

  std::filesystem::remove(skew);
  Agent& right = start_ready(launch);
  // A clock that jumps later on does not age the pod either.
  lab.files().write("skew", "");
  lab.patch_node("a", "metadata: {labels: {look: again}}");
  expect_evictions(0);
  lab.taint("a");
  lab.await_layout("web", {{"b", 1}});
  EXPECT_THAT(right.log(), testing::Not(HasSubstr("older than")));
}

}  // namespace
}  // namespace trimtab::lab
