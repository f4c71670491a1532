#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>

#include "tests/e2e/faults/fixture.hpp"

namespace trimtab::lab {
namespace {

using Faults = FaultTest;

TEST_F(Faults, ATaintThatCameAndWentUnseenMovesNothing) {
  lab.deploy({.name = "web", .on = {"a"}});
  Agent& agent = start_ready(mending_taints());
  proxy.disconnect();
  await_unready(agent, "cannot watch");
  lab.taint("a");
  lab.untaint("a");
  proxy.restore();
  agent.await_ready();
  expect_evictions(0);
  lab.taint("a");
  lab.await_layout("web", {{"b", 1}});
}

TEST_F(Faults, ATaintBehindASilentConnectionIsFound) {
  lab.deploy({.name = "web", .on = {"a"}});
  start_ready(mending_taints({"--watch.heartbeat=1s"}));
  proxy.silence();
  lab.taint("a");
  lab.await_layout("web", {{"b", 1}});
}

TEST_F(Faults, AnEvictionWhoseReplyIsLostStillCounts) {
  lab.deploy({.name = "web", .on = {"a", "a"}});
  lab.kubelets().set_delays(1h, 0s);
  const Agent& agent = start_ready(mending_taints({"--watch.heartbeat=1m"}));
  proxy.lose_replies();
  lab.taint("a");
  expect_evictions(1);
  EXPECT_EQ(agent.metric("trimtab_removals_total", "uncertain"), 1);
}

TEST_F(Faults, RightsThatAreWithdrawnStopItUntilTheyReturn) {
  lab.deploy({.name = "web", .on = {"a"}});
  const std::string token = lab.token_with(upstream_rules());
  proxy.set_token(token);
  Agent& agent = start_ready(mending_taints());
  const Json roles =
      lab.api().get("/apis/rbac.authorization.k8s.io/v1/clusterroles?labelSelector=!kubernetes.io/bootstrapping");
  const Json& role = roles["items"].at(0);
  const std::string path = "/apis/rbac.authorization.k8s.io/v1/clusterroles/" + name_of(role);
  Json rules = role["rules"];
  std::erase_if(rules.get_ref<Json::array_t&>(),
                [](const Json& rule) { return text(rule, "/apiGroups/0") == "policy"; });
  lab.api().patch(path, Json{{"rules", rules}});
  const Api as_agent({lab.api().endpoint().url, lab.api().endpoint().authority, token});
  await("the denial", [&] { return as_agent.send("GET", "/apis/policy/v1/poddisruptionbudgets").status == 403; });
  // A watch is authorised only when it starts.
  proxy.disconnect();
  proxy.restore();
  await_unready(agent, "cannot watch resource");
  lab.taint("a");
  expect_evictions(0);
  lab.api().patch(path, Json{{"rules", role["rules"]}});
  lab.await_layout("web", {{"b", 1}});
}

TEST_F(Faults, ThrottledEvictionsWaitAndThenGoThrough) {
  lab.deploy({.name = "web", .on = {"a"}});
  const std::string token = lab.token_with(upstream_rules());
  proxy.set_token(token);
  const Agent& agent = start_ready(mending_taints());
  const std::string flow_control = "/apis/flowcontrol.apiserver.k8s.io/v1";
  {
    lab.api().post(flow_control + "/prioritylevelconfigurations", R"(
      metadata: {name: closed}
      spec: {type: Limited, limited: {nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: {type: Reject}}})");
    lab.api().post(flow_control + "/flowschemas", R"(
      metadata: {name: closed}
      spec:
        matchingPrecedence: 50
        priorityLevelConfiguration: {name: closed}
        rules:
        - subjects: [{kind: Group, group: {name: "system:serviceaccounts"}}]
          resourceRules:
          - {verbs: [create, list], apiGroups: [""], resources: [pods/eviction, pods], namespaces: [default]})");
    const absl::Cleanup reopen = [&] {
      for (const char* kind : {"flowschemas", "prioritylevelconfigurations"}) {
        lab.api().send("DELETE", fmt::format("{}/{}/closed", flow_control, kind));
      }
    };
    const Api as_agent({lab.api().endpoint().url, lab.api().endpoint().authority, token});
    // Even a level without shares serves one request at a time. A list from the future holds that seat for seconds.
    const std::jthread occupant([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) as_agent.send("GET", "/api/v1/namespaces/default/pods?resourceVersion=999999999");
    });
    await("throttling",
          [&] { return as_agent.send("POST", "/api/v1/namespaces/default/pods/absent/eviction", "{}").status == 429; });
    const auto refusals = [&] { return agent.metric("trimtab_removals_total", "refused"); };
    const Time began = now();
    lab.taint("a");
    await("a refusal", [&] { return refusals() > 0; });
    expect_evictions(0);
    const double count = refusals();
    EXPECT_LE(count, 1 + to_seconds(now() - began)) << "Retry-After is at least a second";
  }
  lab.await_layout("web", {{"b", 1}});
}

}  // namespace
}  // namespace trimtab::lab
