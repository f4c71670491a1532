#pragma once

#include <iostream>

#include <gmock/gmock.h>

#include "tools/lab/lab.hpp"

namespace trimtab::lab {

/// A GoogleTest fixture. A program's tests share one control plane, which is wiped after each.
/// A failed test prints its agents' logs.
class LabTest : public testing::Test {
 protected:
  void TearDown() override {
    if (HasFailure()) {
      for (const Agent& agent : lab.agents()) std::cerr << "--- the agent's log:\n" << agent.log();
    }
    lab.wipe();
  }

  /// Starts trimtab with policy_with(plugins) and a short wait for quiet, and waits until it is ready.
  Agent& start(const Document& plugins, Launch launch = {}) {
    if (launch.policy.empty()) launch.policy = policy_with(plugins);
    launch.flags.emplace_back("--balancer.quiet=100ms");
    Agent& agent = lab.start(launch);
    agent.await_ready();
    return agent;
  }

  /// Waits until the agent reports that it holds a pod for this reason, such as "no_fit".
  static void await_hold(Agent& agent, const std::string& reason) {
    agent.await("a hold for " + reason, [&] { return agent.metric("trimtab_holds", "reason=\"" + reason + '"') > 0; });
  }

  /// Waits for `count` evictions in all, then checks that no more follow for a while.
  void expect_evictions(std::size_t count, Duration calm = 700ms) {
    eventually([&] { return lab.evictions().size() >= count; });
    eventually([&] { return lab.evictions().size() > count; }, calm);
    Words names;
    for (const Request& eviction : lab.evictions()) names.push_back(eviction.name);
    EXPECT_THAT(names, testing::SizeIs(count));
  }

  Lab& lab = shared_lab();

 private:
  static Lab& shared_lab() {
    static Lab shared;
    return shared;
  }
};

}  // namespace trimtab::lab
