#include "tests/e2e/faults/fixture.hpp"

namespace trimtab::lab {
namespace {

class Storms : public FaultTest {
 protected:
  Words add_many(int count) {
    Words names;
    for (int index = 0; index < count; ++index) names.push_back("n" + std::to_string(index));
    lab.add_nodes(names);
    return names;
  }
};

TEST_F(Storms, AThirdOfTheNodesIsLeftAloneWhenNotReadyAndEmptiedAtPaceWhenTainted) {
  Words third = add_many(22);
  third.resize(8);
  lab.deploy({.name = "web", .on = third});
  start_ready(mending_taints(
      {"--evictor.max-unavailable=1", "--evictor.rate=4", "--evictor.burst=2", "--node.transient-wait=100ms"}));
  const auto set_ready = [&](const std::string& node, const std::string& status) {
    lab.api().patch("/api/v1/nodes/" + node + "/status",
                    "status: {conditions: [{type: Ready, status: '" + status + "'}]}");
  };
  for (const std::string& node : third) {
    set_ready(node, "Unknown");
    lab.taint(node, "node.kubernetes.io/unreachable");
  }
  expect_evictions(0);

  for (const std::string& node : third) lab.taint(node);
  const Time began = now();
  for (const std::string& node : third) set_ready(node, "True");
  expect_evictions(third.size());
  EXPECT_GE(lab.evictions().back().arrived - began, 1500ms);
  for (const auto& [node, count] : lab.layout("web")) EXPECT_THAT(third, testing::Not(testing::Contains(node)));
}

TEST_F(Storms, FiveHundredNodesJoinAndEachDuplicateMovesOnce) {
  lab.deploy({.name = "web", .on = {"a", "a", "b", "b"}});
  const Agent& agent = start_ready({.policy = policy_with("RemoveDuplicates: {}")});
  add_many(500);
  await("all nodes to be seen", [&] { return agent.metric("trimtab_nodes") == 502; });
  expect_evictions(2);
  EXPECT_EQ(lab.layout("web").size(), 4);
}

TEST_F(Storms, ALargeKindComesFromTheCacheInOnePiece) {
  add_many(500);
  lab.taint("a");
  // Later writes leave the quiet cache of nodes at an older version than etcd's, unless etcd reports its progress.
  lab.deploy({.name = "web", .on = {"a"}});
  start_ready(mending_taints());
  expect_evictions(1);
  const auto node_lists_with = [&](const char* words) {
    return std::ranges::count_if(lab.requests(), [&](const Request& request) {
      return request.verb == "list" && request.resource == "nodes" && request.uri.contains(words);
    });
  };
  EXPECT_EQ(node_lists_with("resourceVersion=0"), 1);
  EXPECT_EQ(node_lists_with("continue="), 0);
  EXPECT_LE(node_lists_with("metadata.name"), 1);
  RecordProperty("cross_checks", std::to_string(node_lists_with("metadata.name")));
}

// Last, because the scheduler and the controllers take their time to reconnect.
TEST_F(Storms, TheApiServerIsKilledAndComesBack) {
  lab.deploy({.name = "web", .on = {"a"}});
  Agent& agent = start_ready(mending_taints());
  lab.stop_api_server();
  await_unready(agent, "cannot watch");
  EXPECT_TRUE(agent.get("/healthz").ok());
  lab.start_api_server();
  lab.taint("a");
  expect_evictions(1);
}

}  // namespace
}  // namespace trimtab::lab
