#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/lab/agent.hpp"
#include "tools/lab/audit.hpp"
#include "tools/lab/control_plane.hpp"
#include "tools/lab/kubelets.hpp"
#include "tools/lab/objects.hpp"

namespace trimtab::lab {

/// The number of pods on each node. Pods without a node count under "".
using Layout = std::map<std::string, int>;

/// The rules of the ClusterRole in kubernetes-sigs/descheduler's chart.
Json upstream_rules();

/// A cluster to experiment on:
///
///     Lab lab;
///     lab.add_nodes({"a", "b"});
///     lab.deploy({.name = "web", .on = {"a", "a"}});
///     lab.start({.policy = policy_with("RemoveDuplicates: {}")});
///     lab.await_layout("web", {{"a", 1}, {"b", 1}});
class Lab : public ControlPlane {
 public:
  explicit Lab(const Options& options = {});

  void add_node(const Node& node);
  void add_nodes(const Words& names);
  void patch_node(const std::string& name, const Document& patch);
  /// Makes this the node's only taint.
  void taint(const std::string& node, const std::string& key = "example.com/repair",
             const std::string& effect = "NoSchedule");
  void untaint(const std::string& node);

  /// Creates a Deployment, or another kind that owner_object() knows, and waits until its pods are Ready.
  /// To go on without waiting, use api().create(owner_object(...)).
  void deploy(const Workload& workload, const std::string& kind = "Deployment");
  /// Creates one pod without an owner, and waits until it is Ready.
  void add_pod(const Workload& workload);
  /// Creates a disruption budget, such as "minAvailable: 2", named after its workload, and waits for its status.
  void add_budget(const std::string& workload, const Document& spec);
  void add_namespace(const std::string& name);

  /// The pods that are not terminating: all, or those with this `app` label.
  std::vector<Json> pods(const std::string& workload = "") const;
  Layout layout(const std::string& workload = "") const;
  /// Waits until the pods lie like this and those with a node are Ready.
  void await_layout(const std::string& workload, const Layout& wanted) const;
  void await_ready(const std::string& workload, int count) const;
  Kubelets& kubelets() { return kubelets_.value(); }

  /// The token of a new ServiceAccount with a ClusterRole of these rules, such as upstream_rules().
  std::string token_with(const Document& rules);
  /// The token of an existing ServiceAccount.
  std::string token_of(const std::string& space, const std::string& account) const;

  /// Starts a descheduler, which lives until wipe(), and resets the kubelets' records.
  Agent& start(const Launch& launch);
  std::list<Agent>& agents() { return agents_; }

  /// Requests by anyone but the control plane and api(), since the last wipe().
  const std::vector<Request>& requests() { return audit_.requests(); }
  /// Those of them that removed a pod, in the order of their arrival.
  std::vector<Request> evictions();

  /// Forgets the requests so far.
  void clear_requests() { audit_.clear(); }

  /// Kills the agents and removes what a test has made, far faster than a new lab starts.
  void wipe();

 private:
  void place_first_pods(const Workload& workload);

  AuditLog audit_;
  std::optional<Kubelets> kubelets_;
  std::list<Agent> agents_;
  int accounts_ = 0;
};

}  // namespace trimtab::lab
