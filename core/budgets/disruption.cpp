#include "core/budgets/disruption.hpp"

#include <fmt/core.h>

namespace trimtab {

std::vector<Ptr<DisruptionBudget>> budgets_of(const Pod& pod, const Cluster& cluster) {
  std::vector<Ptr<DisruptionBudget>> found;
  for (const auto& [name, budget] : cluster.budgets().in(pod.ns)) {
    if (budget->unreadable || (budget->selector && budget->selector->matches(*pod.labels))) found.push_back(budget);
  }
  std::ranges::sort(found, {}, [](const auto& budget) -> const Symbol& { return budget->name; });
  return found;
}

std::optional<Obstacle> check_disruption_budget(const Pod& pod, const Cluster& cluster, const Tracker::Moves& moves,
                                                bool surge) {
  if (pod.finished() || pod.state->phase == Phase::pending) return std::nullopt;
  const auto budgets = budgets_of(pod, cluster);
  if (budgets.empty()) return std::nullopt;
  const DisruptionBudget& budget = *budgets.front();

  std::int32_t drawn = 0;
  std::int32_t unseen = 0;
  for (const auto& [id, record] : moves) {
    if (!record.budget || record.budget->uid != budget.uid) continue;
    ++drawn;
    const bool updated = record.stage == MoveRecord::Stage::removed && record.budget.get() != &budget;
    const auto names_victim = [&](const Symbol& name) { return name == record.move.pod->name; };
    if (!updated && std::ranges::none_of(budget.disrupted_pods, names_victim)) ++unseen;
  }
  const auto closed = [&](std::string_view why) {
    return Obstacle{.reason = HoldReason::disruption_budget,
                    .detail = fmt::format("the disruption budget {} {}", budget.name.str(), why),
                    .topics = {topics::of_namespace(pod.ns), drawn > 0 ? topics::moves : pod.uid},
                    .passing = drawn > 0};
  };

  if (budgets.size() > 1)
    return closed(fmt::format("and {} both select it, which the Eviction API refuses", budgets[1]->name.str()));
  if (budget.unreadable) return closed("cannot be read");
  const bool met = budget.current_healthy >= budget.desired_healthy;
  if (!pod.state->ready && (budget.always_evict_unhealthy || (met && budget.desired_healthy > 0))) return std::nullopt;
  if (!budget.observed) return closed("has changed, and its status has not caught up");
  if (budget.disruptions_allowed > unseen || (surge && met && drawn == 0)) return std::nullopt;
  return closed(fmt::format("allows no disruption: it needs {} healthy pods and has {}", budget.desired_healthy,
                            budget.current_healthy - unseen));
}

}  // namespace trimtab
