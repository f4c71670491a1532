#pragma once

#include "tools/lab/fixture.hpp"
#include "tools/lab/proxy.hpp"

namespace trimtab::lab {

/// The agent behind a proxy, on two nodes.
class FaultTest : public LabTest {
 protected:
  FaultTest() { lab.add_nodes({"a", "b"}); }

  static Launch mending_taints(Words flags = {}, const Document& limits = {}) {
    return {.policy = policy_with("RemovePodsViolatingNodeTaints: {}", limits), .flags = std::move(flags)};
  }

  Agent& start_ready(const Launch& launch) {
    Agent& agent = lab.agents().emplace_back(launch, lab.files(), proxy.kubeconfig());
    agent.await_ready();
    lab.kubelets().reset_records();
    return agent;
  }

  static void await_unready(Agent& agent, const std::string& words) {
    agent.await("/readyz to fail", [&] { return agent.get("/readyz").status == 503; });
    agent.await_log(words);
  }

  Proxy proxy{lab};
};

}  // namespace trimtab::lab
