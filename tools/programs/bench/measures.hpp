#pragma once

#include <set>
#include <string>

#include "tools/programs/bench/report.hpp"
#include "tools/programs/bench/stimuli.hpp"

namespace trimtab::lab {

struct Method {
  /// docs/benchmarks.md lists them.
  std::set<std::string> measures;
  /// Reactions to time.
  int samples = 30;
  /// Runs of a pass or a command, of which the median counts.
  int repeats = 3;
  /// Seconds over which CPU use is averaged.
  int window = 10;
};

/// Takes figures on one cluster.
class Measurer {
 public:
  Measurer(Lab& lab, Stimuli& stimuli, const Method& method, Report& report)
      : lab_(lab), stimuli_(stimuli), method_(method), report_(report) {}

  void descheduler(Column column, const Launch& launch);
  /// The reaction of each strategy, run alone. `launch` lacks its policy.
  void strategies(Column column, Launch launch);
  /// The reaction to a taint while the agent fills the nodes that have joined.
  void during_rebalance(const Launch& launch);
  /// The cost of following each source of measured load.
  void usage_sources(Launch launch, const Population& population);
  /// What no descheduler can beat.
  void limits();
  /// trimtab's other commands.
  void commands(const Launch& launch);

 private:
  bool wants(const std::string& measure) const { return method_.measures.contains(measure); }
  double median_seconds(const std::function<void()>& action) const;
  double cores_used(const Agent& agent) const;
  static double cores_used(const Agent& agent, const std::function<void()>& meanwhile);
  void record_reactions(Column column, const std::string& name, const std::vector<Duration>& delays);
  void one_pass(Column column, Launch launch);
  void reactions(Column column, const std::string& name, Agent& agent, bool few);
  void under_churn(int rate, const std::function<void()>& measure);

  Lab& lab_;
  Stimuli& stimuli_;
  const Method& method_;
  Report& report_;
};

}  // namespace trimtab::lab
