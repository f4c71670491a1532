#include "tests/core/strategies/fixture.hpp"

namespace trimtab::test {
namespace {

using Rules = TwoNodes;

std::function<void(Pod&)> in_state(const PodState& state, Duration age = 1h) {
  return [=](Pod& pod) {
    pod.state = Interned<PodState>(state);
    pod.created = Stamp(start_time - age);
  };
}

TEST_F(Rules, ATransientTaintMustLastAMinute) {
  add_pods("web", 1, "n1");
  start(policy_of({NodeTaintsArgs{}}));
  taint("n1", "node.kubernetes.io/memory-pressure");
  EXPECT_EQ(run(50s), 0U);
  EXPECT_THAT(hold_reasons(), ElementsAre(HoldReason::waiting));
  untaint("n1");
  EXPECT_EQ(run(), 0U);
  EXPECT_THAT(hold_reasons(), ElementsAre());
  taint("n1", "node.kubernetes.io/unschedulable");
  EXPECT_EQ(run(30s), 0U);
  set_label("n1", Symbol("unrelated"), "change");
  EXPECT_EQ(run(29s), 0U);
  EXPECT_EQ(run(2s), 1U);
}

TEST_F(Rules, OnlyConsideredTaintsCount) {
  add_pods("web", 1, "n1");
  taint("n1", "soft", TaintEffect::prefer_no_schedule);
  taint("n1", "hard");
  for (const NodeTaintsArgs& args :
       {NodeTaintsArgs{.excluded = {"hard"}}, NodeTaintsArgs{.included = std::vector<std::string>()},
        NodeTaintsArgs{.included = std::vector<std::string>{"soft", "hard=other"}}}) {
    start(policy_of({args}));
    EXPECT_EQ(run(), 0U);
  }
  start(policy_of({NodeTaintsArgs{.include_prefer_no_schedule = true, .excluded = {"hard"}}}));
  EXPECT_EQ(run(), 1U);
}

TEST_F(Rules, ASoftTaintIsNotTradedForAnother) {
  add_pods("web", 1, "n1");
  for (const char* node : {"n1", "n2"}) taint(node, "soft", TaintEffect::prefer_no_schedule);
  start(policy_of({NodeTaintsArgs{.include_prefer_no_schedule = true}}));
  EXPECT_EQ(run(), 0U);
  untaint("n2");
  EXPECT_EQ(run(), 1U);
}

TEST_F(Rules, RequiredNodeAffinityActsWhenAnotherNodeMatches) {
  add_pods("web", 1, "n1",
           make_spec(100, [](PodSpec& spec) { spec.required_nodes = {{{Selector::of({{"disk", "ssd"}})}}}; }));
  start(policy_of({NodeAffinityArgs{.required = true}}));
  EXPECT_EQ(run(), 0U);
  set_label("n2", Symbol("disk"), "ssd");
  EXPECT_EQ(run(1s), 1U);
}

TEST_F(Rules, ALifetimeIsATimerAndTheOldestGoesFirst) {
  add_pods("young", 1, "n1", make_spec(1), in_state({.phase = Phase::running, .ready = true}, 0s));
  add_pods("old", 1, "n1");
  add_pods("oldest", 1, "n2", make_spec(1), in_state({.phase = Phase::running, .ready = true}, 2h));
  start(policy_of({PodLifeTimeArgs{.max_lifetime = 10min}}));
  EXPECT_EQ(run(10min), 2U);
  EXPECT_EQ(evicted[0].pod->name, "oldest-0");
  EXPECT_EQ(run(1s), 3U);
}

TEST_F(Rules, AStartingPodDoesNotMatchStatesOnSight) {
  add_pods("web", 1, "n1", make_spec(1), in_state({.containers = {{Symbol("ContainerCreating")}}}, 0s));
  const ContainerState done{Symbol("Completed"), 0, 0, ContainerState::Role::init};
  add_pods("healthy", 1, "n1", make_spec(1), in_state({.phase = Phase::running, .ready = true, .containers = {done}}));
  start(policy_of(
      {PodLifeTimeArgs{.states = {Symbol("ContainerCreating"), Symbol("Completed")}, .init_containers = true}}));
  EXPECT_EQ(run(59s), 0U);
  EXPECT_EQ(run(1h), 1U);
}

TEST_F(Rules, AConditionMustHaveItsAge) {
  add_pods("web", 1, "n1", make_spec(1), [](Pod& pod) {
    pod.state =
        Interned<PodState>(PodState{.phase = Phase::running, .conditions = {{Symbol("Ready"), Symbol("False")}}});
    pod.transitions = {Stamp(start_time)};
  });
  start(policy_of(
      {PodLifeTimeArgs{.conditions = {{.type = Symbol("Ready"), .status = Symbol("False"), .min_age = 5min}}}}));
  EXPECT_EQ(run(299s), 0U);
  EXPECT_EQ(run(1s), 1U);
}

TEST_F(Rules, FailedPodsAreCleanedUpWithoutRoomOrSlots) {
  tuning.evictor.max_moves = 1;
  add_pods("job", 3, "n1", make_spec(50'000),
           in_state({.phase = Phase::failed, .containers = {{Symbol("Error"), 2}}}, 30min));
  add_pods("other", 1, "n1", make_spec(1), in_state({.phase = Phase::failed, .containers = {{Symbol("Error"), 1}}}));
  start(policy_of({FailedPodsArgs{.exit_codes = {2}}}));
  EXPECT_EQ(run(29min), 0U);
  EXPECT_EQ(run(1min), 3U);
}

TEST_F(Rules, RestartsAddUpAndInitContainersCountOnRequest) {
  const std::vector<ContainerState> containers{
      {.restarts = 3}, {.restarts = 3}, {.restarts = 4, .role = ContainerState::Role::init}};
  add_pods("web", 1, "n1", make_spec(1), in_state({.phase = Phase::running, .containers = containers}));
  start(policy_of({TooManyRestartsArgs{.threshold = 10}}));
  EXPECT_EQ(run(), 0U);
  start(policy_of({TooManyRestartsArgs{.threshold = 10, .init_containers = true}}));
  EXPECT_EQ(run(), 1U);
}

}  // namespace
}  // namespace trimtab::test
