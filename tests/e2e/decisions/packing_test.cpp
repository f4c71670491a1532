#include "tools/lab/fixture.hpp"

namespace trimtab::lab {
namespace {

using Packing = LabTest;

TEST_F(Packing, FourHalfEmptyNodesBecomeOneOnTheStockScheduler) {
  for (const std::string node : {"a", "b", "c", "d"}) {
    lab.add_node({.name = node, .cpu = "10"});
    lab.deploy({.name = "on-" + node, .on = {node, node}, .cpu = "1"});
  }
  start("HighNodeUtilization: {thresholds: {cpu: 50}}");
  lab.await_layout("", {{"d", 8}});
  expect_evictions(6);
}

TEST_F(Packing, ScatteredGpusAreGatheredForAPodThatWaits) {
  const auto gpus = [](int count) { return "resources: {limits: {example.com/gpu: " + std::to_string(count) + "}}"; };
  for (const std::string node : {"a", "b"}) {
    lab.add_node({.name = node, .patch = "status: {allocatable: {example.com/gpu: 8}}"});
    lab.add_pod({.name = "fixed-" + node, .on = {node}, .container = gpus(4)});
    lab.deploy({.name = "small-" + node, .on = {node}, .container = gpus(2)});
  }
  lab.kubelets().set_delays(0s, 1s);
  lab.start({.policy = policy_with("MakeRoomForPendingPods: {}"), .flags = {"--balancer.pending-wait=1s"}});
  lab.deploy({.name = "training", .container = gpus(4)});
  lab.await_layout("", {{"a", 2}, {"b", 3}});
  expect_evictions(1);
}

}  // namespace
}  // namespace trimtab::lab
