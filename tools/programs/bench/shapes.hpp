#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "tools/lab/control_plane.hpp"

namespace trimtab::lab {

/// A kind of cluster, of any size. All have about 30 pods a node, in three zones.
struct Shape {
  enum class Sizes { thirty, long_tailed, tiny };
  /// What has just happened to the cluster, and calls for a plan.
  enum class Upset {
    none,
    /// All nodes are at 99 %, and a tenth more have joined.
    growth,
    /// A zone's nodes are unreachable, and the replacements of their pods wait for the scheduler.
    lost_zone,
    tainted_zone,
    /// A tenth of the nodes have lost most of their pods.
    scale_down,
    /// All nodes are at 94 %, and one pod in 1,500 waits for more room than any has.
    large_pods,
  };

  std::string_view name;
  Sizes sizes = Sizes::thirty;
  int namespaces = 50;
  /// Every workload has spread, anti-affinity and affinity. Otherwise a third have spread.
  bool constrained = false;
  bool gpus = false;
  /// The share of each node's CPU that is requested.
  double fill = 0.6;
  int pending_per_node = 0;
  Upset upset = Upset::none;

  /// The benchmark's policies find nothing to move.
  bool settled() const { return upset == Upset::none; }
};

std::span<const Shape> shapes();

/// A pod and a node as a real control plane stores them, with their defaults and managed fields.
struct Specimens {
  Json pod;
  Json node;
};

Specimens collect_specimens();

struct Tenant {
  std::string space;
  std::string name;
};

struct Population {
  int pods = 0;
  /// The pods of each node, by its name.
  std::map<std::string, std::vector<Tenant>> tenants;
  /// The nodes that have just joined, by zone.
  std::map<std::string, Words> newcomers;
  /// Nodes that a measurement may empty.
  Words drainable;
  /// Pods on the other nodes, which a measurement may rewrite.
  std::vector<Json> resident;
};

/// Stores the same cluster for the same arguments.
Population populate(const Shape& shape, int nodes, const Specimens& specimens, const Store& store);

}  // namespace trimtab::lab
