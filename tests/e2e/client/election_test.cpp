#include "tests/e2e/client/fixture.hpp"

namespace trimtab::lab {
namespace {

const std::string lease_path = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/descheduler";

struct Candidate {
  Candidate(ClusterPort& port, const LeaseConfig& config) : campaign(port.campaign(config, states.sink())) {}
  LeaseState state() const { return states.last().value_or(LeaseState{}); }
  bool leads() const { return state().valid_for > 0s; }

  Inbox<LeaseState> states;
  std::unique_ptr<Subscription> campaign;
};

const LeaseConfig brisk{.duration = 3s, .renew_deadline = 2s, .retry_period = 300ms};

using Election = PortTest;

TEST_F(Election, AHandoverDoesNotWaitForTheRetryPeriodWithOrWithoutTheRightToWatch) {
  for (const char* verbs : {"[get, create, update]", "[get, create, update, watch]"}) {
    const auto port = connect_as(
        lab.token_with(std::string("[{apiGroups: [coordination.k8s.io], resources: [leases], verbs: ") + verbs + "}]"));
    Candidate first(*cluster, {.identity = "first"});
    await("a leader", [&] { return first.leads(); });
    const Candidate second(*port,
                           {.identity = "second", .duration = 1h, .renew_deadline = 50min, .retry_period = 10min});
    await("a standby", [&] { return second.state().holder == "first"; });
    EXPECT_FALSE(second.leads());
    first.campaign.reset();
    EXPECT_TRUE(eventually([&] { return second.leads(); }));
  }
  EXPECT_EQ(field(lab.api().get(lease_path), "/spec/leaseTransitions"), 3);
}

TEST_F(Election, ALeaderThatIsCutOffStopsBeforeTheNextBegins) {
  lab.add_nodes({"a"});
  const PodPtr pod = add_pod("web");
  const Candidate first(*cluster, brisk);
  await("a leader", [&] { return first.leads(); });
  const Candidate second(*connect_as(lab.agent_token()), brisk);
  proxy.disconnect();
  await("the takeover", [&] { return second.leads(); });
  proxy.restore();
  EXPECT_EQ(perform(*cluster, RemovePod{{pod}}).status, Status::withheld);
  await("the old leader to learn", [&] { return first.state().holder == second.state().holder; });
  EXPECT_FALSE(first.leads());
  EXPECT_THAT(lab.evictions(), testing::IsEmpty());
}

TEST_F(Election, AHoldersClockDoesNotMatter) {
  for (const std::string year : {"2001", "2101"}) {
    lab.api().send("DELETE", lease_path);
    lab.api().create(
        "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: descheduler, namespace: kube-system},"
        "spec: {holderIdentity: skewed, leaseDurationSeconds: 1, renewTime: '" +
        year + "-01-01T00:00:00.000000Z'}}");
    const Time began = now();
    const Candidate candidate(*cluster, brisk);
    await("the takeover", [&] { return candidate.leads(); });
    EXPECT_GE(now() - began, 1s);
  }
}

/// kube-scheduler elects with client-go, as the other deschedulers do.
TEST_F(Election, TakesTurnsWithClientGo) {
  Candidate ours(*cluster, {.identity = "ours", .duration = 3s, .renew_deadline = 2s, .retry_period = 300ms});
  await("our term", [&] { return ours.leads(); });
  Process peer({.words = {"kube-scheduler", "--secure-port=0", "--kubeconfig=" + lab.admin_kubeconfig().string(),
                          "--leader-elect-resource-name=descheduler", "--leader-elect-lease-duration=3s",
                          "--leader-elect-renew-deadline=2500ms", "--leader-elect-retry-period=300ms"}},
               lab.files().path() / "peer.log");
  const auto peer_said = [&](const char* words) { return peer.log().contains(words); };
  peer.await("the peer to campaign", [&] { return peer_said("ttempting to acquire leader lease"); });
  EXPECT_FALSE(eventually([&] { return peer_said("uccessfully acquired lease"); }, 4s));
  ours.campaign.reset();
  peer.await("the peer's term", [&] { return peer_said("uccessfully acquired lease"); });

  const Candidate again(*cluster, brisk);
  EXPECT_FALSE(eventually([&] { return again.leads(); }, 4s));
  peer.signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return again.leads(); }));
}

}  // namespace
}  // namespace trimtab::lab
