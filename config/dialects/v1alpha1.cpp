// Rewrites descheduler/v1alpha1, in all its ages, as v1alpha2. The values are checked when that is read.

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "config/dialects/dialects.hpp"
#include "config/plugins/catalog.hpp"

namespace trimtab::config {
namespace {

using yaml::Node;

/// The arguments that a strategy keeps in a block of its own under `params`, or with no block, directly there.
struct ParamsLayout {
  std::string_view strategy;
  std::string_view block;
  Words keys;
};

const std::vector<ParamsLayout> params_layouts{
    {"RemoveDuplicates", "removeDuplicates", {"excludeOwnerKinds"}},
    {"LowNodeUtilization",
     "nodeResourceUtilizationThresholds",
     {"thresholds", "targetThresholds", "numberOfNodes", "useDeviationThresholds"}},
    {"HighNodeUtilization", "nodeResourceUtilizationThresholds", {"thresholds", "numberOfNodes"}},
    {"RemovePodsViolatingNodeAffinity", "", {"nodeAffinityType"}},
    {"RemovePodsViolatingNodeTaints", "", {"includePreferNoSchedule", "excludedTaints", "includedTaints"}},
    {"RemovePodsHavingTooManyRestarts",
     "podsHavingTooManyRestarts",
     {"podRestartThreshold", "includingInitContainers"}},
    {"PodLifeTime", "", {"maxPodLifeTimeSeconds"}},
    {"PodLifeTime", "podLifeTime", {"maxPodLifeTimeSeconds", "states", "podStatusPhases"}},
    {"RemoveFailedPods",
     "failedPods",
     {"excludeOwnerKinds", "minPodLifetimeSeconds", "reasons", "includingInitContainers"}},
};

Node at_line(Node node, int line) {
  node.line = line;
  return node;
}

void carry(Fields& from, std::string_view key, Node& to, std::string_view new_key = {}) {
  if (const Node* value = from.take(key)) to.set(new_key.empty() ? key : new_key, *value);
}

/// Before v0.19 the two maps could name different resources.
void match_threshold_keys(Node& args, Fields& params) {
  Node low = args["thresholds"];
  Node high = args["targetThresholds"];
  // Real maps have a few resources; a longer one is refused as it stands.
  const auto usual = [](const Node& map) { return map.is_map() && !map.children.empty() && map.children.size() < 100; };
  if (!usual(low) || !usual(high)) return;
  const auto lacks = [](const Node& map, const Node& bound) {
    const Node* other = find_member(map, bound.key);
    return !bound.is_null() && (!other || other->is_null());
  };
  const auto fill = [&](Node& map, const Node& bound, const Node& value) {
    params.diagnostics().warn(
        bound.line, "LowNodeUtilization." + map.key,
        fmt::format("{} is missing, as releases before v0.19 allowed; it is read as {}", bound.key, value.text));
    map.set(bound.key, value);
  };
  for (const Node& bound : args["targetThresholds"].children) {
    if (lacks(low, bound)) fill(low, bound, bound);
  }
  for (const Node& bound : args["thresholds"].children) {
    if (lacks(high, bound)) fill(high, bound, Node::plain("100"));
  }
  args.set("thresholds", std::move(low));
  args.set("targetThresholds", std::move(high));
}

void merge_phases_into_states(Node& args) {
  if (!args.find("podStatusPhases")) return;
  Node states = args["podStatusPhases"];
  const Node& more = args["states"];
  if (!more.is_null() && !more.is_list()) states = more;
  if (more.is_list()) states.children.insert(states.children.end(), more.children.begin(), more.children.end());
  std::erase_if(args.children, [](const Node& member) { return member.key == "podStatusPhases"; });
  args.set("states", std::move(states));
}

void convert_params(Fields& params, std::string_view strategy, Node& args, Node& evictor) {
  Node priority = at_line(Node::map(), params.line("thresholdPriority"));
  carry(params, "thresholdPriority", priority, "value");
  carry(params, "thresholdPriorityClassName", priority, "name");
  evictor.set("priorityThreshold", std::move(priority));
  carry(params, "nodeFit", evictor);
  const bool utilization = strategy.ends_with("Utilization");
  carry(params, "namespaces", args, utilization ? "evictableNamespaces" : "namespaces");
  // Upstream drops the selector of the strategies that have none. On their evictor it does what was meant.
  carry(params, "labelSelector", utilization || strategy == "RemoveDuplicates" ? evictor : args);

  for (const ParamsLayout& layout : params_layouts) {
    if (layout.strategy != strategy) continue;
    const auto carry_all = [&](Fields& from) {
      for (const std::string_view key : layout.keys) carry(from, key, args);
    };
    if (layout.block.empty()) {
      carry_all(params);
    } else {
      params.section(layout.block, carry_all);
    }
  }
  if (strategy == "LowNodeUtilization") match_threshold_keys(args, params);
  merge_phases_into_states(args);
  if (strategy == "RemovePodsViolatingTopologySpreadConstraint" && params.get("includeSoftConstraints", false)) {
    args.set("constraints", Node::list()).children = {Node::string("DoNotSchedule"), Node::string("ScheduleAnyway")};
  }
  if (const Node& count = args["numberOfNodes"]; count.as_number() > 0) {
    params.diagnostics().warn(
        count.line, fmt::format("{}.numberOfNodes", strategy),
        fmt::format("read as \"more than {0}\"; before v0.22 it meant \"at least {0}\"", count.text));
  }
  if (strategy == "RemoveFailedPods" && !args.find("minPodLifetimeSeconds")) {
    params.warn("",
                "without failedPods.minPodLifetimeSeconds, pods stay until they are an hour old; before v0.27 they "
                "went at once");
  }
}

Node convert_strategy(Fields& fields, const StrategyKind& kind, Node evictor) {
  const int line = fields.line();
  Node args = at_line(Node::map(), line);
  fields.section("params", [&](Fields& params) { convert_params(params, kind.name, args, evictor); });

  Node profile = at_line(Node::map(), line);
  profile.set("name", Node::string(fmt::format("strategy-{}-profile", kind.name)));
  Node& configs = profile.set("pluginConfig", Node::list());
  for (const auto& [name, values] : {std::pair{default_evictor, &evictor}, std::pair{kind.name, &args}}) {
    Node& entry = configs.children.emplace_back(at_line(Node::map(), line));
    entry.set("name", at_line(Node::string(std::string(name)), line));
    entry.set("args", std::move(*values));
  }
  Node& enabled = profile.set("plugins", Node::map()).set(kind.point, Node::map()).set("enabled", Node::list());
  enabled.children.push_back(at_line(Node::string(std::string(kind.name)), line));
  return profile;
}

void convert_strategies(Fields& strategies, const Node& evictor, Node& profiles) {
  Words names;
  for (const StrategyKind& kind : strategy_kinds()) {
    if (!kind.upstream) continue;
    names.push_back(kind.name);
    strategies.section(kind.name, std::string(kind.name), Unknown::warn, [&](Fields& fields) {
      fields.get<std::int64_t>("weight");
      if (fields.get("enabled", false)) {
        profiles.children.push_back(convert_strategy(fields, kind, evictor));
      } else if (fields.has("params") && !fields.has("enabled")) {
        fields.warn("", "does nothing without \"enabled: true\"");
      }
    });
  }
  std::ranges::stable_sort(profiles.children, {}, &Node::line);
  for (const Node& member : strategies.node().children) {
    const Node* enabled = find_member(member, "enabled");
    if (strategies.node().is_map() && !respell(member.key, names) && enabled && enabled->as_bool() == true) {
      strategies.take(member.key);
      strategies.error(member.key, "unknown strategy" + suggestion(member.key, names));
    }
  }
}

}  // namespace

Node convert_v1alpha1(const Node& root, Diagnostics& diagnostics) {
  Fields fields(root, "", diagnostics, Unknown::warn);
  Node converted = at_line(Node::map(), root.line);
  for (const std::string_view key :
       {"apiVersion", "kind", "metadata", "tracing", "nodeSelector", "maxNoOfPodsToEvictPerNode",
        "maxNoOfPodsToEvictPerNamespace", "maxNoOfPodsToEvictTotal", "timeWindows"}) {
    carry(fields, key, converted);
  }
  Node evictor = at_line(Node::map(), root.line);
  for (const std::string_view key : {"evictLocalStoragePods", "evictSystemCriticalPods", "evictDaemonSetPods",
                                     "evictFailedBarePods", "ignorePvcPods"}) {
    carry(fields, key, evictor);
  }
  Node profiles = Node::list();
  fields.section("strategies", [&](Fields& strategies) { convert_strategies(strategies, evictor, profiles); });
  converted.set("profiles", std::move(profiles));
  if (!root["profiles"].children.empty()) fields.warn("profiles", "profiles need apiVersion: descheduler/v1alpha2");
  fields.finish();
  return converted;
}

}  // namespace trimtab::config
