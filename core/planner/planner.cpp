#include "core/planner/planner.hpp"

#include "core/budgets/gates.hpp"
#include "core/moves/history.hpp"
#include "core/moves/record.hpp"
#include "core/planner/landing_finder.hpp"

namespace trimtab {
namespace {

// Replicas on different nodes nearly always share their fate, so a large workload is not tried pod by pod.
constexpr std::size_t replicas_tried = 16;

// In a large cluster, neither is a node all of whose pods fail alike: its tries may cost this many nodes to score.
constexpr std::size_t nodes_scored_in_vain = 15'000;
constexpr std::size_t least_neighbours_tried = 3;
constexpr std::size_t least_of_a_sort_tried = 8;

/// Whether the pod may use the same nodes as `other`, and is not much smaller.
bool is_no_easier_to_place(const Pod& pod, const Pod& other) {
  const PodSpec& own = *pod.spec;
  const PodSpec& others = *other.spec;
  return own.node_selector == others.node_selector && own.required_nodes == others.required_nodes &&
         own.preferred_nodes == others.preferred_nodes && own.tolerations == others.tolerations &&
         other.claims->empty() && others.affinity.empty() && others.host_ports.empty() &&
         2 * own.footprint.scored_cpu >= others.footprint.scored_cpu &&
         2 * own.footprint.scored_memory >= others.footprint.scored_memory;
}

Gates::Request request_for(const Pod& pod, const Strategy& strategy) {
  return {strategy.profile(), pod.finished() ? MoveKind::clean_up : strategy.kind(), strategy.name(),
          strategy.config().limit};
}

}  // namespace

Planner::Planner(const Tools& tools, Strategy& strategy, Time now) : tools_(tools), strategy_(strategy), now_(now) {}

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
  if (proposal.sort && tools_.futility.spares(proposal.sort, tries(least_of_a_sort_tried))) {
    static const Obstacle futile{
        HoldReason::no_better_landing, "similar pods of other nodes would land no better", {topics::room}};
    const auto protection = tools_.gates.protection(*pod, strategy_.profile(), now_);
    return refuse(*pod, protection ? *protection : futile);
  }
  Gates::Request request = request_for(*pod, strategy_);
  request.node_limit = proposal.node_limit;
  request.job = proposal.job;
  if (const auto blocked = tools_.gates.check(*pod, request, now_)) return refuse(*pod, *blocked);
  if (const Obstacle* known = known_failure(*pod)) return refuse(*pod, *known);

  auto record = std::make_unique<MoveRecord>(tools_.gates.describe(pod, request, now_));
  if (request.kind != MoveKind::clean_up) {
    ++landings_sought_;
    auto found = tools_.landings.find(proposal, strategy_, *record, now_);
    if (found) found = tools_.landings.check_rivals(*record, now_);
    if (found) tools_.futility.succeeded(proposal.sort);
    if (!found) {
      if (proposal.sort && found.error().reason == HoldReason::no_better_landing) tools_.futility.failed(proposal.sort);
      failures_.push_back({pod, found.error()});
      return refuse(*pod, found.error());
    }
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

std::size_t Planner::tries(std::size_t least) const {
  return std::max(least, nodes_scored_in_vain / tools_.cluster.node_count());
}

const Obstacle* Planner::known_failure(const Pod& pod) const {
  std::size_t alike = 0;
  std::size_t neighbours = 0;
  const std::size_t neighbours_tried = tries(least_neighbours_tried);
  for (const Failure& failure : failures_) {
    const Pod& other = *failure.pod;
    const bool lands_no_better =
        strategy_.kind() == MoveKind::balance && failure.obstacle.reason == HoldReason::no_better_landing;
    if (lands_no_better && other.node == pod.node && is_no_easier_to_place(pod, other) &&
        ++neighbours == neighbours_tried)
      return &failure.obstacle;
    if (other.spec != pod.spec || other.labels != pod.labels || other.owners != pod.owners ||
        other.claims != pod.claims)
      continue;
    if (++alike == replicas_tried || (other.node == pod.node && !strategy_.tells_replicas_apart()))
      return &failure.obstacle;
  }
  return nullptr;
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
