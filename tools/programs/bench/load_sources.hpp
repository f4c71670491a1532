#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tools/lab/lab.hpp"
#include "tools/programs/bench/shapes.hpp"

namespace trimtab::lab {

/// Serves a steady, moderate load for every node and pod through each kind of usage source: a real Prometheus, the two
/// metrics APIs behind the API server's aggregator, and NodeMetric objects.
class LoadSources {
 public:
  struct Source {
    std::string name;
    /// Balances on it, and finds nothing to move.
    std::string policy;
    /// Its samples are objects, which `report` renews.
    bool watched = false;
  };

  LoadSources(Lab& lab, const Population& population);
  ~LoadSources();

  std::vector<Source> sources() const;
  /// Updates the NodeMetrics for this long, each once a minute as koordlet does.
  void report(Duration span);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace trimtab::lab
