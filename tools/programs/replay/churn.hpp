#pragma once

#include <random>
#include <vector>

#include "core/model/objects.hpp"

namespace trimtab::replay {

/// A cluster of 30 pods a node that never stops changing and never gives a strategy cause to act. Every workload and
/// node is in time replaced by one with new names, so whatever the agent fails to forget piles up.
class Churn {
 public:
  explicit Churn(std::size_t nodes);

  std::vector<Change> nodes() const;
  std::vector<Change> pods() const;
  /// Appends the next few events. Nine in ten change a pod's status; the rest replace pods, workloads and nodes.
  void step(std::vector<Change>& node_changes, std::vector<Change>& pod_changes);

 private:
  NodePtr make_node(std::size_t slot);
  /// A sibling of `model` for this position.
  PodPtr make_pod(std::size_t position, const Pod& model);
  Pod make_workload();
  void replace_pod(std::size_t position, const Pod& model, std::vector<Change>& changes);

  std::mt19937_64 random_{1};
  std::size_t serial_ = 0;
  std::vector<NodePtr> nodes_;
  /// Workload after workload. Pod `p` is on node `p % nodes`.
  std::vector<PodPtr> pods_;
};

}  // namespace trimtab::replay
