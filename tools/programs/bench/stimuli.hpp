#pragma once

#include <deque>
#include <optional>
#include <random>
#include <stop_token>

#include "tools/lab/lab.hpp"
#include "tools/programs/bench/probes.hpp"
#include "tools/programs/bench/shapes.hpp"

namespace trimtab::lab {

/// What the benchmark does to a cluster that has neither scheduler nor controllers. Each leaves it settled.
class Stimuli {
 public:
  Stimuli(Lab& lab, const Population& population);

  /// Taints a node, and returns the time until the agent's first eviction reached the API server.
  Duration provoke(Agent& agent);
  /// The number of pods evicted from untainted nodes since the last call.
  int take_bystanders() { return std::exchange(bystanders_, 0); }
  /// Like provoke(), for a client that only watches nodes and posts an eviction it has prepared.
  std::vector<Duration> provoke_bare_client(int samples);

  /// Times one sample of a probe.
  Duration provoke(Agent& agent, const Probe& probe);
  /// Gives the pods that a rebalance has evicted since the last call a successor on a node that has just joined, and
  /// returns how many there were.
  int land_on_newcomers();

  /// Updates `rate` pods a second until stopped, and returns the rate that it reached. May run on another thread.
  double churn(int rate, const std::stop_token& stop);
  /// Restarts the API server and moves the cluster on meanwhile, so that watchers have to list again.
  void force_relist(Agent& agent);

 private:
  /// Lets pacing recover, and the next stimulus fall anywhere in a periodic tool's cycle.
  void pause(Duration least);
  void update_pods(int count);
  /// Null unless the pod is still there, terminating.
  Json evicted_pod(const Request& eviction) const;
  /// Completes the pod's deletion, and creates a Ready successor on `node`.
  void replace(Json pod, const std::string& node) const;
  /// Returns the arrival of the first eviction from `node`.
  std::optional<Time> replace_evicted_pods(const std::string& node);

  Lab& lab_;
  std::deque<std::string> drainable_;
  std::vector<Json> resident_;
  std::map<std::string, Words> newcomers_;
  std::size_t updates_ = 0;
  int stand_ins_ = 0;
  int bystanders_ = 0;
  std::mt19937 random_{1};
};

}  // namespace trimtab::lab
