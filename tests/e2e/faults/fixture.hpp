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

  Agent& start_unready(const Launch& launch) {
    return lab.agents().emplace_back(launch, lab.files(), proxy.kubeconfig());
  }

  Agent& start_ready(const Launch& launch) {
    Agent& agent = start_unready(launch);
    agent.await_ready();
    lab.kubelets().reset_records();
    return agent;
  }

  static void await_unready(Agent& agent, const std::string& words) {
    agent.await("/readyz to fail", [&] { return agent.get("/readyz").status == 503; });
    agent.await_log(words);
  }

  /// A watch is authenticated and authorised only when it starts.
  void restart_watches() {
    proxy.disconnect();
    proxy.restore();
  }

  Api api_as(const std::string& token) const {
    return Api({lab.api().endpoint().url, lab.api().endpoint().authority, token});
  }

  Proxy proxy{lab};
};

}  // namespace trimtab::lab
