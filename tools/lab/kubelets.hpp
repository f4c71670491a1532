#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "tools/lab/api.hpp"
#include "tools/lab/system.hpp"

namespace trimtab::lab {

/// A pod's first appearance on a node.
struct Landing {
  Time at;
  std::string pod;
  std::string workload;
  std::string node;
};

/// Stands in for the kubelets of all nodes: reports bound pods as running and completes their deletion. It touches a
/// pod's status once, so a test may then write its own.
class Kubelets {
 public:
  explicit Kubelets(const Api& api);
  ~Kubelets();

  /// How long pods that are bound from now on stay Pending, and deleted ones keep their place.
  void set_delays(Duration start, Duration stop);

  /// Takes each workload's present number of Ready pods as its lowest, and forgets the landings.
  void reset_records();
  /// The lowest number of Ready pods with this `app` label since reset_records().
  int lowest_ready(const std::string& workload) const;
  std::vector<Landing> landings() const;
  /// The number of Ready pods with this `app` label, as far as the stand-in has seen.
  int ready(const std::string& workload) const;

 private:
  struct Chore {
    std::string method;
    std::string path;
    Json body;
  };

  void observe(const std::string& type, const Json& pod);
  void work(const std::stop_token& stop);

  const Api& api_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Duration start_delay_{}, stop_delay_{};
  std::multimap<Time, Chore> chores_;
  std::set<std::string> bound_, stopping_;
  std::map<std::string, std::set<std::string>> ready_;
  std::map<std::string, int> lowest_;
  std::vector<Landing> landings_;
  std::jthread worker_;
  Api::Watch watch_;
};

}  // namespace trimtab::lab
