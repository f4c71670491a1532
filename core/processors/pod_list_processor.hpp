#pragma once

#include <vector>

#include "core/base/result.hpp"
#include "core/cluster/cluster.hpp"

namespace trimtab {

class Placement;

struct ProcessorContext {
  Cluster& cluster;
  Placement& placement;
  Time now;
};

using PodList = std::vector<PodPtr>;

/// Works on the pods that wait for a node. It may drop, add, reorder or replace pods, book room in the cluster, and
/// keep state between calls.
class PodListProcessor {
 public:
  virtual ~PodListProcessor() = default;
  virtual Result<PodList> process(ProcessorContext& context, PodList pods) = 0;
  /// Called once, when the chain is taken down.
  virtual void clean_up(Cluster& /*cluster*/) {}
};

}  // namespace trimtab
