#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>

#include "core/node/messages.hpp"

namespace trimtab {

struct Routed {
  /// At most one for each node.
  std::vector<NodeInput> nodes;
  /// Unbound pods and objects of other kinds. It must reach the balancer before the nodes' reports do.
  NodeReport rest;
};

/// Sorts the news of the watches by the node that it concerns.
class Router {
 public:
  Routed route(std::vector<Change> changes, Time received);
  /// Samples for an instance that names no known node are dropped.
  Routed route(const UsageBatch& batch, Time received) const;

 private:
  void track_addresses(const NodePtr& node, bool removed);
  Symbol resolve(const Symbol& instance) const;

  absl::flat_hash_map<Symbol, NodePtr> nodes_;
  absl::flat_hash_map<Symbol, std::vector<Symbol>> names_by_address_;
};

}  // namespace trimtab
