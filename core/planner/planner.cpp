#include "core/planner/planner.hpp"

#include "core/budgets/gates.hpp"
#include "core/moves/history.hpp"
#include "core/moves/record.hpp"
#include "core/planner/landing_finder.hpp"

namespace trimtab {
namespace {

Gates::Request request_for(const Pod& pod, const Strategy& strategy) {
  return {strategy.profile(), pod.finished() ? MoveKind::clean_up : strategy.kind(), strategy.name(),
          strategy.config().limit};
}

}  // namespace

Planner::Planner(const Tools& tools, Strategy& strategy, Time now)
    : tools_(tools), strategy_(strategy), now_(now), failures_(strategy, tools.streaks, tools.cluster.node_count()) {}

Planner::~Planner() = default;

std::optional<Obstacle> Planner::obstacle(const Pod& pod) {
  auto found = tools_.gates.check(pod, request_for(pod, strategy_), now_);
  // A limit only delays a plan of several moves. Turning to another plan instead could undo the moves made so far.
  if (found && found->reason == HoldReason::eviction_limit)
    found->passing = found->until != never || !found->topics.empty();
  return found;
}

Answer Planner::offer(Proposal proposal) {
  const PodPtr pod = proposal.pod;
  // This can hold most pods of a cluster, and asking all gates about each would double the cost.
  if (const Obstacle* futile = failures_.of_its_sort(proposal)) {
    const auto protection = tools_.gates.protection(*pod, strategy_.profile(), now_);
    return refuse(*pod, protection ? *protection : *futile);
  }
  Gates::Request request = request_for(*pod, strategy_);
  request.node_limit = proposal.node_limit;
  request.job = proposal.job;
  if (const auto blocked = tools_.gates.check(*pod, request, now_)) return refuse(*pod, *blocked);
  if (const Obstacle* known = failures_.of_its_likes(*pod)) return refuse(*pod, *known);

  auto record = std::make_unique<MoveRecord>(tools_.gates.describe(pod, request, now_));
  if (request.kind != MoveKind::clean_up) {
    ++landings_sought_;
    auto found = tools_.landings.find(proposal, strategy_, *record, now_);
    if (found) found = tools_.landings.check_rivals(*record, now_);
    if (!found) {
      failures_.add(proposal, found.error());
      return refuse(*pod, found.error());
    }
    failures_.end_streak(proposal);
  }
  record->move.reason = std::move(proposal.reason) + record->move.reason;
  record->move.dry_run = record->move.dry_run || strategy_.config().dry_run;
  record->judge = std::move(proposal.judge);
  move_ = std::move(record);
  return Answer::moved;
}

std::expected<NodeId, Obstacle> Planner::rehearse(Trial& trial, const Proposal& proposal) {
  const Pod& pod = *proposal.pod;
  if (auto blocked = obstacle(pod); blocked && !blocked->passing) return std::unexpected(std::move(*blocked));
  ++landings_sought_;
  MoveRecord record = tools_.gates.describe(proposal.pod, request_for(pod, strategy_), now_);
  record.rehearsal = true;
  if (auto found = tools_.landings.find(proposal, strategy_, record, now_); !found)
    return std::unexpected(found.error());
  trial.erase(pod.uid);
  trial.put(landed_replacement_for(pod, record.move.to));
  return tools_.cluster.find_node(record.move.to)->id;
}

Answer Planner::refuse(const Pod& pod, const Obstacle& obstacle) {
  hold(pod, obstacle);
  return obstacle.passing ? Answer::later : Answer::held;
}

void Planner::hold(const Pod& pod, const Obstacle& obstacle) {
  if (PodPtr held = tools_.cluster.real_pod(pod.uid)) {
    rest_.holds.push_back(
        {std::move(held), strategy_.name(), obstacle.reason, Symbol(obstacle.detail), obstacle.until});
  }
  rest_.topics.insert(rest_.topics.end(), obstacle.topics.begin(), obstacle.topics.end());
  rest_.topics.push_back(pod.uid);
  rest_.passing = rest_.passing || obstacle.passing;
  revisit_at(obstacle.until);
}

std::optional<Time> Planner::last_removal_from(const Symbol& node) const {
  return tools_.history.last_removal_from(node);
}

bool Planner::is_protected(const Pod& pod) const {
  return tools_.gates.protection(pod, strategy_.profile(), now_).has_value();
}

bool Planner::may_annotate() const {
  return tools_.pod_writer && !strategy_.profile().dry_run && !strategy_.config().dry_run;
}

void Planner::annotate(const Pod& pod, const Symbol& key, const std::string& value) {
  if (may_annotate())
    tools_.pod_writer->send(PatchPod{.pod = tools_.cluster.real_pod(pod.uid), .annotations = {{key.str(), value}}});
}

std::unique_ptr<MoveRecord> Planner::take_move() { return std::move(move_); }

}  // namespace trimtab
