#pragma once

#include <set>
#include <string>

#include "tools/programs/bench/report.hpp"
#include "tools/programs/bench/stimuli.hpp"

namespace trimtab::lab {

struct Method {
  /// Of pass, idle, reaction, churn, busy-reaction, relist and commands.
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
  /// What no descheduler can beat.
  void limits();
  /// trimtab's other commands.
  void commands(const Launch& launch);

 private:
  bool wants(const std::string& measure) const { return method_.measures.contains(measure); }
  double median_seconds(const std::function<void()>& action) const;
  double cores_used(const Agent& agent) const;
  void record_reactions(Column column, const std::string& name, const std::vector<Duration>& delays);
  void one_pass(Column column, Launch launch);
  void reactions(Column column, const std::string& name, Agent& agent);
  void under_churn(int rate, const std::function<void()>& measure);

  Lab& lab_;
  Stimuli& stimuli_;
  const Method& method_;
  Report& report_;
};

}  // namespace trimtab::lab
