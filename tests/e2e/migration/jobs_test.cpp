#include <csignal>
#include <cstdlib>

#include <fmt/core.h>

#include "tools/lab/fixture.hpp"

namespace trimtab::lab {
namespace {

const std::string jobs_path = "/apis/scheduling.koordinator.sh/v1alpha1/podmigrationjobs";
const std::string reservations_path = "/apis/scheduling.koordinator.sh/v1alpha1/reservations";

/// Pods start on "old". TRIMTAB_CRDS may name a directory with Koordinator's own definitions, to use instead of ours.
class Jobs : public LabTest {
 protected:
  void SetUp() override {
    lab.add_nodes({"old", "new"});
    if (const char* directory = std::getenv("TRIMTAB_CRDS")) {
      for (const char* name : {"podmigrationjobs", "reservations"}) {
        lab.api().create(read_file(fmt::format("{}/scheduling.koordinator.sh_{}.yaml", directory, name)));
      }
    } else {
      lab.api().create(read_file("deploy/crds/podmigrationjobs.yaml"));
      lab.api().create(R"({apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
          metadata: {name: reservations.scheduling.koordinator.sh},
          spec: {group: scheduling.koordinator.sh, scope: Cluster, names: {kind: Reservation, plural: reservations},
                 versions: [{name: v1alpha1, served: true, storage: true, subresources: {status: {}},
                             schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}})");
    }
    await("the definitions",
          [&] { return lab.api().send("GET", jobs_path).ok() && lab.api().send("GET", reservations_path).ok(); });
  }

  /// `args` is merged into MigrationController's.
  Agent& start_controller(const Document& args = Json::object(),
                          const char* plugins = "{deschedule: {enabled: [{name: RemovePodsViolatingNodeTaints}]}}") {
    const Json all = merged(
        "{defaultJobMode: EvictDirectly, skipCheckExpectedReplicas: true, evictQPS: 50, objectLimiters: {workload: "
        "{duration: 0s}}}",
        args);
    return start({}, {.policy = fmt::format(R"(
apiVersion: descheduler/v1alpha2
kind: DeschedulerConfiguration
deschedulingInterval: 1m
healthzBindAddress: 127.0.0.1:0
metricsBindAddress: 127.0.0.1:0
leaderElection: {{leaderElect: false}}
profiles:
- plugins: {}
  pluginConfig: [{{name: MigrationController, args: {}}}])",
                                            plugins, all.dump()),
                      .interval = ""});
  }

  void add_job(const std::string& name, const std::string& pod, const Document& spec = {}) {
    const Json reference{{"podRef", {{"namespace", "default"}, {"name", pod}}}};
    lab.api().post(jobs_path, Json{{"apiVersion", "scheduling.koordinator.sh/v1alpha1"},
                                   {"kind", "PodMigrationJob"},
                                   {"metadata", {{"name", name}}},
                                   {"spec", merged(reference, spec)}});
  }

  Json items(const std::string& path) { return lab.api().get(path)["items"]; }

  /// Waits until some job has this value, and returns the job.
  Json await_job(const std::string& pointer, const std::string& value) {
    Json found;
    await(pointer + " = " + value, [&] {
      for (const Json& job : items(jobs_path)) found = text(job, pointer) == value ? job : found;
      return !found.is_null();
    });
    return found;
  }

  bool all_jobs_are(const std::string& phase) {
    return std::ranges::all_of(items(jobs_path), [&](const Json& job) { return text(job, "/status/phase") == phase; });
  }

  std::string first_pod(const std::string& workload) { return name_of(lab.pods(workload).at(0)); }
};

TEST_F(Jobs, AStrategysMoveGetsAJobThatFollowsIt) {
  lab.deploy({.name = "web", .on = {"old"}});
  const Json pod = lab.pods("web").at(0);
  start_controller();
  lab.taint("old");
  const Json job = await_job("/status/phase", "Succeeded");
  EXPECT_EQ(text(job, "/spec/podRef/uid"), text(pod, "/metadata/uid"));
  EXPECT_EQ(text(job, "/status/nodeName"), "new");
  EXPECT_EQ(text(job, "/status/status"), "Complete");
  expect_evictions(1);
  EXPECT_EQ(items(jobs_path).size(), 1U);
}

TEST_F(Jobs, AUsersJobWaitsWhilePausedAndThenSteersItsPodAway) {
  lab.add_pod({.name = "resident", .on = {"new"}, .cpu = "4"});
  lab.deploy({.name = "web", .on = {"old"}});
  add_job("mine", first_pod("web"), "{paused: true, deleteOptions: {gracePeriodSeconds: 7}}");
  start_controller();
  expect_evictions(0);
  lab.api().patch(jobs_path + "/mine", "spec: {paused: false}");
  EXPECT_NE(text(await_job("/status/phase", "Succeeded"), "/spec/podRef/uid"), "");
  lab.await_layout("web", {{"new", 1}});
}

TEST_F(Jobs, JobsThatCannotRunSayWhyAndRemoveNothing) {
  lab.add_pod({.name = "bare", .on = {"old"}});
  lab.deploy({.name = "web", .on = {"old"}});
  lab.taint("new");
  start_controller();
  add_job("missing", "nobody");
  add_job("namesake", first_pod("web"), "podRef: {uid: 00000000-0000-0000-0000-000000000001}");
  add_job("protected", "bare");
  add_job("late", first_pod("web"), "ttl: 6s");
  for (const char* reason : {"Waiting", "ForbiddenMigratePod", "MissingPod", "Timeout"})
    await_job("/status/reason", reason);
  await("all to fail", [&] { return all_jobs_are("Failed"); });
  lab.untaint("new");
  expect_evictions(0);
}

TEST_F(Jobs, ReservationFirstSurgesOnTheStockSchedulerAndAnAbortPutsAllBack) {
  lab.deploy({.name = "web", .on = {"old"}});
  const std::string pod = first_pod("web");
  lab.kubelets().set_delays(1h, 0s);
  start_controller();
  add_job("aborted", pod, "mode: ReservationFirst");
  await("a second pod", [&] { return lab.layout("web") == Layout{{"old", 1}, {"new", 1}}; });
  await_job("/status/reason", "WaitForBoundPodReady");
  lab.api().patch(jobs_path + "/aborted/status", "status: {phase: Aborted}");
  lab.await_layout("web", {{"old", 1}});
  expect_evictions(0);
  EXPECT_EQ(text(lab.api().get(jobs_path + "/aborted"), "/status/phase"), "Aborted");

  lab.kubelets().set_delays(500ms, 0s);
  add_job("second", pod, "mode: ReservationFirst");
  const Json job = await_job("/status/phase", "Succeeded");
  EXPECT_EQ(text(job, "/status/podRef/name"), first_pod("web"));
  EXPECT_EQ(lab.kubelets().lowest_ready("web"), 1);
}

TEST_F(Jobs, ANewLeaderFinishesAJobWithoutRemovingThePodsSuccessor) {
  lab.taint("new");
  lab.deploy({.name = "db"}, "StatefulSet");
  lab.untaint("new");
  lab.kubelets().set_delays(0s, 3s);
  Agent& first = start_controller();
  lab.taint("old");
  expect_evictions(1, 0s);
  first.signal(SIGKILL);
  lab.await_layout("db", {{"new", 1}});
  await_job("/status/phase", "Running");
  start_controller();
  await_job("/status/phase", "Succeeded");
  expect_evictions(1);
}

// The test stands in for koord-scheduler: it makes the Reservation Available, and binds the replacement to it.
TEST_F(Jobs, APodOfKoordSchedulerGoesOnlyOnceItsReservationIsAvailable) {
  const auto bind_to = [&](const std::string& node) {
    await("a pending pod", [&] { return lab.layout("web").contains(""); });
    const Json pod = lab.pods("web").at(0);
    lab.api().post(pod_path(pod) + "/binding",
                   Json{{"metadata", {{"name", name_of(pod)}}}, {"target", {{"name", node}}}});
    lab.await_layout("web", {{node, 1}});
  };
  lab.api().create(owner_object(
      "Deployment",
      {.name = "web", .spec = "schedulerName: koord-scheduler", .container = "env: [{name: KEY, value: hush}]"}));
  bind_to("old");
  start_controller("defaultJobMode: ReservationFirst");
  lab.taint("old");
  await("a Reservation", [&] { return !items(reservations_path).empty(); });
  const Json reservation = items(reservations_path).at(0);
  EXPECT_EQ(text(reservation, "/spec/owners/0/controller/kind"), "ReplicaSet");
  EXPECT_THAT(field(reservation, "/spec/template/spec/affinity").dump(),
              testing::HasSubstr(R"("NotIn","values":["old"])"));
  EXPECT_THAT(reservation.dump(), testing::Not(testing::HasSubstr("hush")));
  expect_evictions(0);

  lab.api().patch(reservations_path + '/' + name_of(reservation) + "/status",
                  "status: {phase: Available, nodeName: new}");
  expect_evictions(1, 0s);
  bind_to("new");
  EXPECT_THAT(await_job("/status/phase", "Succeeded")["status"]["conditions"].dump(),
              testing::HasSubstr("PodBoundReservation"));
}

TEST_F(Jobs, DeleteIgnoresABudgetAndSoftEvictionOnlyAsks) {
  lab.deploy({.name = "hard", .on = {"old"}});
  lab.add_budget("hard", "minAvailable: 1");
  lab.deploy({.name = "soft", .on = {"old"}, .metadata = "labels: {koordinator.sh/evict-policy: SoftEviction}"});
  start_controller("evictionPolicy: Delete");
  lab.taint("old");
  lab.await_layout("hard", {{"new", 1}});
  await("the request", [&] {
    return field(lab.pods("soft").at(0), "/metadata/annotations").contains("scheduling.koordinator.sh/soft-eviction");
  });
  expect_evictions(1);
  EXPECT_EQ(lab.evictions().at(0).verb, "delete");
  lab.api().remove(pod_path(lab.pods("soft").at(0)));
  await("both jobs", [&] { return all_jobs_are("Succeeded"); });
}

TEST_F(Jobs, ScaleDownBinPackMakesAScaleDownEmptyANode) {
  lab.add_pod({.name = "resident", .on = {"old"}, .cpu = "4"});
  lab.deploy({.name = "web", .on = {"old", "old", "old", "new"}});
  start_controller({}, "{balance: {enabled: [{name: ScaleDownBinPack}]}}");
  const auto has_cost = [](const Json& pod) {
    return field(pod, "/metadata/annotations").contains("controller.kubernetes.io/pod-deletion-cost");
  };
  await("the costs", [&] { return std::ranges::all_of(lab.pods("web"), has_cost); });
  lab.api().patch("/apis/apps/v1/namespaces/default/deployments/web", "spec: {replicas: 3}");
  lab.await_layout("web", {{"old", 3}});
  expect_evictions(0);
}

struct LimitCase {
  const char* name;
  const char* args;
  std::size_t at_once;
};

class JobLimits : public Jobs, public testing::WithParamInterface<LimitCase> {};

TEST_P(JobLimits, CapMovesUnderWay) {
  lab.deploy({.name = "web", .on = Words(6, "old")});
  lab.kubelets().set_delays(1h, 0s);
  start_controller(merged("{maxMigratingPerNode: 0, maxMigratingPerWorkload: 100%, maxUnavailablePerWorkload: 100%}",
                          GetParam().args));
  lab.taint("old");
  expect_evictions(GetParam().at_once);
}

INSTANTIATE_TEST_SUITE_P(
    Each, JobLimits,
    testing::Values(LimitCase{"Globally", "maxMigratingGlobally: 3", 3},
                    LimitCase{"PerNode", "maxMigratingPerNode: 2", 2},
                    LimitCase{"PerNamespace", "maxMigratingPerNamespace: 4", 4},
                    LimitCase{"PerWorkload", "maxMigratingPerWorkload: 50%", 3},
                    LimitCase{"Unavailable", "maxUnavailablePerWorkload: 2", 2},
                    LimitCase{"WorkloadLimiter",
                              "objectLimiters: {workload: {duration: 1h, maxMigrating: 2, burst: 2}}", 2},
                    LimitCase{"NamespaceLimiter", "objectLimiters: {namespace: {duration: 1h, maxMigrating: 5}}", 1},
                    LimitCase{"Rate", "{evictQPS: '0.01', evictBurst: 3}", 3}),
    [](const auto& row) { return row.param.name; });

}  // namespace
}  // namespace trimtab::lab
