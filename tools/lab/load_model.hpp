#pragma once

#include <memory>
#include <string>

#include "tools/lab/api.hpp"

namespace trimtab::lab {

/// Stands in for node-exporter and cAdvisor on nodes of 8 cores and 32Gi. Ready pods carry their workload's load,
/// whatever they request, and it follows them from node to node.
class LoadModel {
 public:
  enum class Fault : std::uint8_t {
    none,
    /// Scrapes succeed, but no value changes.
    frozen,
    /// Scrapes get an error.
    failing,
  };

  explicit LoadModel(const Api& api);
  ~LoadModel();

  /// What a `Prometheus` needs to scrape it.
  Json scrape_config() const;
  /// What each pod with this `app` label uses.
  void set_load(const std::string& workload, double cores, double bytes = 1 << 28);
  void set_fault(Fault fault);
  /// Leaves a node and its pods out.
  void hide(const std::string& node);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace trimtab::lab
