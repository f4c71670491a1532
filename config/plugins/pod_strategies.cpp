// The arguments of the strategies that judge pods, not the load of nodes.

#include <fmt/format.h>

#include "config/plugins/catalog.hpp"
#include "core/text/selector_text.hpp"

namespace trimtab::config {
namespace {

const Words pod_states{"Running",
                       "Pending",
                       "Succeeded",
                       "Failed",
                       "Unknown",
                       "NodeAffinity",
                       "NodeLost",
                       "Shutdown",
                       "UnexpectedAdmissionError",
                       "PodInitializing",
                       "ContainerCreating",
                       "ImagePullBackOff",
                       "CrashLoopBackOff",
                       "CreateContainerConfigError",
                       "ErrImagePull",
                       "CreateContainerError",
                       "InvalidImageName",
                       "OOMKilled",
                       "Error",
                       "Completed",
                       "DeadlineExceeded",
                       "Evicted",
                       "ContainerCannotRun",
                       "StartError"};

void read_scope(Fields& args, PodScope& scope) {
  read_namespaces(args, "namespaces", scope.namespaces);
  Selector selector;
  read_label_selector(args, "labelSelector", selector);
  if (!selector.empty()) scope.selectors.push_back(std::move(selector));
}

ConditionFilter read_condition(Fields& fields) {
  ConditionFilter filter;
  fields.read("type", filter.type);
  filter.status = Symbol(fields.choice("status", {"True", "False", "Unknown"}));
  fields.read("reason", filter.reason);
  read_seconds(fields, "minTimeSinceLastTransitionSeconds", filter.min_age);
  if (filter == ConditionFilter{})
    fields.error("", "give at least one of type, status, reason and minTimeSinceLastTransitionSeconds");
  return filter;
}

}  // namespace

void read_pod_lifetime(Fields& args, const Surroundings& /*around*/, Draft& draft) {
  auto& lifetime = draft.strategy.args.emplace<PodLifeTimeArgs>();
  read_seconds(args, "maxPodLifeTimeSeconds", lifetime.max_lifetime);
  lifetime.states = args.words("states", pod_states, Unknown::refuse);
  args.objects("conditions", [&](Fields& entry) { lifetime.conditions.push_back(read_condition(entry)); });
  args.read("exitCodes", lifetime.exit_codes);
  if (!args.has("maxPodLifeTimeSeconds") && lifetime.states.empty() && lifetime.conditions.empty() &&
      lifetime.exit_codes.empty()) {
    args.error("", "give at least one of maxPodLifeTimeSeconds, states, conditions and exitCodes");
  }
  args.read("includingInitContainers", lifetime.init_containers);
  args.read("includingEphemeralContainers", lifetime.ephemeral_containers);
  args.section("ownerKinds", [&](Fields& inner) {
    NameFilter& kinds = draft.strategy.scope.owner_kinds;
    kinds = {read_owner_kinds(inner, "include"), read_owner_kinds(inner, "exclude")};
    if (!kinds.include.empty() && !kinds.exclude.empty()) inner.error("", "give include or exclude, not both");
  });
  read_scope(args, draft.strategy.scope);
}

void read_failed_pods(Fields& args, const Surroundings& /*around*/, Draft& draft) {
  auto& failed = draft.strategy.args.emplace<FailedPodsArgs>();
  std::optional<Duration> lifetime = failed.min_lifetime;
  read_seconds(args, "minPodLifetimeSeconds", lifetime);
  failed.min_lifetime = lifetime.value_or(failed.min_lifetime);
  failed.reasons = args.words("reasons", pod_states, Unknown::allow);
  args.read("exitCodes", failed.exit_codes);
  args.read("includingInitContainers", failed.init_containers);
  draft.strategy.scope.owner_kinds.exclude = read_owner_kinds(args, "excludeOwnerKinds");
  read_scope(args, draft.strategy.scope);
}

void read_too_many_restarts(Fields& args, const Surroundings& /*around*/, Draft& draft) {
  auto& restarts = draft.strategy.args.emplace<TooManyRestartsArgs>();
  args.require("podRestartThreshold", "100");
  args.read("podRestartThreshold", restarts.threshold, 1, most_int32);
  restarts.states = args.words("states", {"Running", "CrashLoopBackOff"}, Unknown::refuse);
  args.read("includingInitContainers", restarts.init_containers);
  read_scope(args, draft.strategy.scope);
}

void read_node_taints(Fields& args, const Surroundings& /*around*/, Draft& draft) {
  auto& taints = draft.strategy.args.emplace<NodeTaintsArgs>();
  args.read("includePreferNoSchedule", taints.include_prefer_no_schedule);
  args.read("excludedTaints", taints.excluded);
  for (const std::string& entry : taints.excluded) {
    if (entry.contains(':') || !is_label_key(entry.substr(0, entry.find('=')))) {
      args.error("excludedTaints",
                 fmt::format("\"{}\" matches no taint; write key or key=value, without an effect or wildcards", entry));
    }
  }
  args.read("includedTaints", taints.included);
  if (taints.included && taints.included->empty()) {
    args.put("includedTaints", yaml::Node::list());
    args.warn("includedTaints", "an empty list makes no taint count; leave the key out to make all count");
  } else if (taints.included && !taints.excluded.empty()) {
    args.error("includedTaints", "give includedTaints or excludedTaints, not both");
  }
  read_scope(args, draft.strategy.scope);
}

void read_node_affinity(Fields& args, const Surroundings& around, Draft& draft) {
  constexpr std::string_view required = "requiredDuringSchedulingIgnoredDuringExecution";
  constexpr std::string_view preferred = "preferredDuringSchedulingIgnoredDuringExecution";
  // Koordinator's first release had a default.
  const auto types = args.words("nodeAffinityType", {required, preferred}, Unknown::warn,
                                around.koordinator ? Words{required} : Words{});
  if (types.empty()) args.error("nodeAffinityType", fmt::format("list {}, {} or both", required, preferred));
  const NodeAffinityArgs affinity{.required = lists(types, required), .preferred = lists(types, preferred)};
  if (!types.empty() && affinity == NodeAffinityArgs{}) draft.idle = "nodeAffinityType lists no known type";
  draft.strategy.args = affinity;
  read_scope(args, draft.strategy.scope);
}

void read_inter_pod_anti_affinity(Fields& args, const Surroundings& /*around*/, Draft& draft) {
  draft.strategy.args = InterPodAntiAffinityArgs{};
  read_scope(args, draft.strategy.scope);
}

void read_preferred_pod_affinity(Fields& args, const Surroundings& /*around*/, Draft& draft) {
  draft.strategy.args = PreferredPodAffinityArgs{};
  read_scope(args, draft.strategy.scope);
}

void read_make_room(Fields& args, const Surroundings& /*around*/, Draft& draft) {
  draft.strategy.args = MakeRoomArgs{};
  read_scope(args, draft.strategy.scope);
}

void read_duplicates(Fields& args, const Surroundings& /*around*/, Draft& draft) {
  draft.strategy.args = DuplicatesArgs{};
  draft.strategy.scope.owner_kinds.exclude = read_owner_kinds(args, "excludeOwnerKinds");
  read_namespaces(args, "namespaces", draft.strategy.scope.namespaces);
}

void read_topology_spread(Fields& args, const Surroundings& /*around*/, Draft& draft) {
  auto& spread = draft.strategy.args.emplace<TopologySpreadArgs>();
  const auto kinds = args.words("constraints", {"DoNotSchedule", "ScheduleAnyway"}, Unknown::refuse, {"DoNotSchedule"});
  spread.hard = lists(kinds, "DoNotSchedule");
  spread.soft = lists(kinds, "ScheduleAnyway");
  args.read("topologyBalanceNodeFit", spread.balance_node_fit);
  read_scope(args, draft.strategy.scope);
}

}  // namespace trimtab::config
