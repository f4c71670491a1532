#include "tools/lab/fixture.hpp"
#include "tools/lab/prometheus.hpp"

namespace trimtab::lab {
namespace {

using TheLab = LabTest;

TEST_F(TheLab, RunsEachKindOfWorkloadAndWipesThem) {
  for (int round = 0; round < 2; ++round) {
    lab.add_nodes({"a", "b"});
    lab.add_namespace("shop");
    lab.deploy({.name = "web", .on = {"a", "a", "a", "b"}, .space = "shop"});
    lab.deploy({.name = "db", .replicas = 2}, "StatefulSet");
    lab.deploy({.name = "batch"}, "Job");
    lab.deploy({.name = "logs"}, "DaemonSet");
    lab.add_pod({.name = "bare", .on = {"b"}});
    EXPECT_EQ(lab.layout("web"), (Layout{{"a", 3}, {"b", 1}}));
    EXPECT_EQ(lab.api().get("/apis/apps/v1/replicasets")["items"].size(), 1);
    EXPECT_EQ(lab.pods().size(), 10);
    lab.wipe();
    EXPECT_THAT(lab.pods(), testing::IsEmpty());
  }
}

TEST_F(TheLab, RecordsEvictionsAndOutagesAcrossARestartOfTheApiServer) {
  lab.add_nodes({"a"});
  lab.deploy({.name = "web", .on = {"a", "a"}});
  Endpoint endpoint = lab.api().endpoint();
  endpoint.token = lab.token_with(upstream_rules());
  const Api agent(endpoint);
  lab.kubelets().reset_records();
  lab.stop_api_server();
  EXPECT_EQ(agent.send("GET", "/api/v1/pods").status, 0);
  lab.start_api_server();

  EXPECT_EQ(agent.send("GET", "/api/v1/secrets").status, 403);
  agent.post("/api/v1/namespaces/default/pods/web-first-0/eviction",
             "{apiVersion: policy/v1, kind: Eviction, metadata: {name: web-first-0}}");
  expect_evictions(1, 0s);
  EXPECT_TRUE(eventually([&] { return lab.kubelets().lowest_ready("web") == 1; }));
  EXPECT_EQ(lab.requests().size(), 2);
}

TEST(LabProcess, ReportsStatusAndBothStreams) {
  const Outcome outcome =
      run({.words = {"sh", "-c", "echo $WORD; echo trouble >&2; exit 3"}, .environment = {"WORD=fine"}});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.output, "fine\n");
  EXPECT_EQ(outcome.errors, "trouble\n");
}

TEST(LabPrometheus, AnswersQueries) { EXPECT_EQ(text(Prometheus("{}").query("vector(6 * 7)"), "/0/value/1"), "42"); }

}  // namespace
}  // namespace trimtab::lab
