#include <fmt/core.h>

#include "tools/lab/fixture.hpp"

namespace trimtab::lab {
namespace {

using testing::HasSubstr;

class AgentProcess : public LabTest {
 protected:
  Agent& start_candidate() {
    Agent& agent = lab.start({.policy = policy_with("RemovePodsViolatingNodeTaints: {}"),
                              .flags = {"--leader-elect", "--leader-elect-lease-duration=4s",
                                        "--leader-elect-renew-deadline=3s", "--leader-elect-retry-period=500ms"}});
    agent.await_ready();
    return agent;
  }

  void expect_success(const Words& words) {
    const Outcome outcome = run({.words = words}, 5min);
    ASSERT_EQ(outcome.status, 0) << outcome.output << outcome.errors;
  }
};

TEST_F(AgentProcess, AStandbyTakesOverWithoutListingAndAPausedLeaderStaysOut) {
  lab.add_nodes({"a", "b"});
  lab.deploy({.name = "web", .on = {"a"}});
  Agent& first = start_candidate();
  Agent& second = start_candidate();
  EXPECT_EQ(first.metric("trimtab_leader"), 1);
  EXPECT_EQ(second.metric("trimtab_leader"), 0);

  first.signal(SIGSTOP);
  second.await_log("\"Leading\"");
  second.signal(SIGSTOP);
  lab.taint("a");
  first.signal(SIGCONT);
  first.await_log("No longer leading");
  second.signal(SIGCONT);
  lab.await_layout("web", {{"b", 1}});
  expect_evictions(1, 0s);
  const std::string log = first.log();
  EXPECT_THAT(log.substr(0, log.find("No longer leading")), testing::Not(HasSubstr("Evicted pod")));

  Agent* leader = nullptr;
  await("a leader", [&] {
    return (leader = first.metric("trimtab_leader") == 1 ? &first : &second)->metric("trimtab_leader") == 1;
  });
  Agent& standby = leader == &first ? second : first;
  leader->signal(SIGTERM);
  EXPECT_EQ(leader->wait(), 0);
  lab.untaint("a");
  lab.taint("b");
  lab.await_layout("web", {{"a", 1}});
  EXPECT_EQ(standby.metric("trimtab_stream_lists_total", "\"pods\""), 1);
}

TEST_F(AgentProcess, KoordinatorsFileGivesPlainHttpAndMetricsThatPrometheusReads) {
  lab.add_nodes({"a", "b"});
  lab.deploy({.name = "web", .on = {"a"}});
  lab.taint("a");
  const int port = reserve_port();
  const std::string address = fmt::format("127.0.0.1:{}", port);
  const std::string config = fmt::format("healthzBindAddress: {0}\nmetricsBindAddress: {0}", address) + R"(
apiVersion: descheduler/v1alpha2
kind: DeschedulerConfiguration
dryRun: true
profiles:
- name: p
  plugins: {deschedule: {enabled: [{name: RemovePodsViolatingNodeTaints}]}}
  pluginConfig: [{name: MigrationController, args: {schedulerNames: [default-scheduler], skipCheckExpectedReplicas: true}}]
)";
  const std::string completed = lab.files().path() / "completed.yaml";
  expect_success({built("trimtab"), "--config", lab.files().write("koordinator.yaml", config), "--write-config-to",
                  completed, "--bind-address=127.0.0.1"});

  Agent& agent = lab.start({.policy = read_file(completed), .flags = {"--logging-format=json"}, .interval = ""});
  agent.await_log(R"("msg":"Evicted pod in dry run mode","pod":"default/web-first-0")");
  const Api plain({.url = "http://" + address});
  EXPECT_TRUE(eventually([&] { return plain.send("GET", "/readyz").ok(); }));
  const Path page = lab.files().write("metrics.txt", plain.send("GET", "/metrics").body);
  EXPECT_THAT(read_file(page), HasSubstr("trimtab_reaction_seconds_count{kind=\"violation\"} 1"));
  // The only findings are the names that upstream chose.
  std::istringstream findings(run({.words = {"sh", "-c", "promtool check metrics <\"$0\" 2>&1", page}}).output);
  for (std::string line; std::getline(findings, line);) EXPECT_THAT(line, testing::StartsWith("descheduler_"));
  EXPECT_THAT(lab.evictions(), testing::IsEmpty());
}

TEST_F(AgentProcess, TheExampleBuildsAgainstTheInstalledPackageAndRuns) {
  const std::string prefix = lab.files().path() / "installed";
  const std::string build = lab.files().path() / "example";
  expect_success({"cmake", "--install", TRIMTAB_BUILD_DIRECTORY, "--prefix", prefix});
  expect_success({"cmake", "-S", "tools/example", "-B", build, "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + prefix});
  expect_success({"cmake", "--build", build});

  lab.add_node({.name = "a", .labels = "pool: old"});
  lab.add_nodes({"b"});
  lab.deploy({.name = "web", .on = {"a", "a"}});
  lab.deploy({.name = "db", .on = {"a"}, .metadata = "labels: {role: primary}"});
  lab.start({.policy = read_file("tools/example/policy.yaml"), .binary = build + "/leave-pool"});
  lab.await_layout("web", {{"b", 2}});
  expect_evictions(2);
  EXPECT_EQ(lab.layout("db"), (Layout{{"a", 1}}));
}

}  // namespace
}  // namespace trimtab::lab
