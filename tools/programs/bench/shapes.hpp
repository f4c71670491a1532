#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "tools/lab/control_plane.hpp"

namespace trimtab::lab {

/// A kind of cluster, of any size. All have about 30 pods a node, in three zones.
struct Shape {
  enum class Sizes { thirty, long_tailed, tiny };

  std::string_view name;
  Sizes sizes = Sizes::thirty;
  int namespaces = 50;
  /// Every workload has spread, anti-affinity and affinity. Otherwise a third have spread.
  bool constrained = false;
  bool gpus = false;
  /// The share of each node's CPU that is requested.
  double fill = 0.6;
  int pending_per_node = 0;
  /// A tenth more nodes, all empty.
  bool grown = false;
  bool zone_tainted = false;

  /// The benchmark's policies find nothing to move.
  bool settled() const { return !grown && !zone_tainted; }
};

std::span<const Shape> shapes();

/// A pod and a node as a real control plane stores them, with their defaults and managed fields.
struct Specimens {
  Json pod;
  Json node;
};

Specimens collect_specimens();

struct Population {
  int pods = 0;
  /// Nodes that a measurement may empty.
  Words drainable;
  /// Pods on the other nodes, which a measurement may rewrite.
  std::vector<Json> resident;
};

/// Stores the same cluster for the same arguments.
Population populate(const Shape& shape, int nodes, const Specimens& specimens, const Store& store);

}  // namespace trimtab::lab
