#pragma once

#include <string>
#include <vector>

#include "core/node/messages.hpp"
#include "core/planner/agenda.hpp"
#include "core/planner/landing_finder.hpp"

namespace trimtab {

class JobBook;
class RuleStrategy;

/// One policy's strategies and their agenda. It tells the agenda which topics each change to the cluster touches.
class Roster final : private ClusterObserver {
 public:
  Roster(SetupPtr setup, Cluster& cluster, Placement& placement, const PendingPods& pending, JobBook& jobs, Time now);
  Roster(const Roster&) = delete;
  Roster& operator=(const Roster&) = delete;
  ~Roster() override;

  /// Why the policy cannot run. Empty if it can.
  const std::string& problem() const { return problem_; }
  Agenda& agenda() { return agenda_; }
  const Agenda& agenda() const { return agenda_; }
  const Strategies& strategies() const { return strategies_; }
  void found(const Finding& finding);

 private:
  void enlist(std::unique_ptr<Strategy> strategy);
  void pod_changed(const Pod* before, const Pod* after) override;
  void node_changed(const NodeEntry& entry, const Node* before) override;
  void usage_changed(const NodeEntry& /*entry*/) override { agenda_.fire(topics::room); }
  void object_changed(const Change& change) override;

  SetupPtr setup_;
  Cluster& cluster_;
  Agenda agenda_;
  const StrategyConfig job_runner_{"MigrationController"};
  Strategies strategies_;
  /// By `Finding::strategy`.
  std::vector<RuleStrategy*> rules_;
  std::string problem_;
};

}  // namespace trimtab
