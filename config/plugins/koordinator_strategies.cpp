// The arguments of Koordinator's own strategies.

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "config/plugins/catalog.hpp"

namespace trimtab::config {
namespace {

constexpr double no_upper_bound = 1e6;

/// The arguments that all four have.
void read_native_scope(Fields& args, Draft& draft) {
  if (args.get("paused", false)) draft.idle = "it is paused";
  read_namespaces(args, "evictableNamespaces", draft.strategy.scope.namespaces);
  args.objects("podSelectors", [&](Fields& entry) {
    entry.get<std::string>("name");
    if (Selector pods; read_label_selector(entry, "selector", pods)) draft.strategy.scope.selectors.push_back(pods);
  });
}

void read_native_switches(Fields& args, Draft& draft) {
  read_native_scope(args, draft);
  args.read("dryRun", draft.strategy.dry_run);
  if (!args.get("nodeFit", true))
    args.warn("nodeFit", "false has no effect: a balancing move always needs a node that fits");
}

/// Koordinator counts cycles; here the count becomes the time that so many cycles would take.
void read_anomaly_condition(Fields& fields, std::uint32_t& sightings) {
  fields.section("anomalyCondition", [&](Fields& inner) {
    if (std::uint32_t given = 0; inner.read_unprinted("consecutiveAbnormalities", given) && given > 0)
      sightings = given;
    inner.put("consecutiveAbnormalities", encode(sightings));
    inner.get<std::optional<std::uint32_t>>("consecutiveNormalities");
    inner.get<std::optional<Duration>>("timeout");
  });
}

std::optional<Duration> sustain_of(std::uint32_t sightings, Duration interval) {
  if (sightings == 1) return Duration{};
  if (interval == Duration{}) return std::nullopt;
  return from_seconds(std::min(to_seconds(interval) * sightings, to_seconds(24h * 365)));
}

/// Replaces each map of `pool` that `fields` has.
void read_pool_maps(Fields& fields, LoadPool& pool) {
  for (const auto& [key, map] :
       {std::pair{"lowThresholds", &pool.low}, std::pair{"highThresholds", &pool.high},
        std::pair{"prodLowThresholds", &pool.prod_low}, std::pair{"prodHighThresholds", &pool.prod_high}}) {
    if (Percentages given; read_resource_map(fields, key, given, no_upper_bound)) *map = std::move(given);
  }
  if (Percentages given; read_resource_map(fields, "resourceWeights", given, no_upper_bound)) {
    pool.weights.clear();
    for (const auto& [resource, weight] : given)
      pool.weights[resource] = std::max<std::int64_t>(std::llround(weight), 1);
  }
  read_label_selector(fields, "nodeSelector", pool.nodes);
  fields.read("useDeviationThresholds", pool.deviation);
}

/// Gives both maps the same keys.
void pair_bounds(Fields& fields, std::string_view low_key, bool deviation, Percentages& low, Percentages& high) {
  std::erase_if(high, [&](const auto& bound) {
    if (low.contains(bound.first)) return false;
    fields.warn(low_key, fmt::format("{} is not balanced, because it has only a high threshold", bound.first.str()));
    return true;
  });
  for (const auto& [resource, bound] : low) {
    const auto [upper, missing] = high.emplace(resource, std::max(bound, 100.0));
    if (missing)
      fields.warn(low_key,
                  fmt::format("{} has no high threshold, so it never makes a node overloaded", resource.str()));
    if (bound > upper->second)
      fields.error(low_key, fmt::format("{} is {}, which is above its high threshold of {}", resource.str(), bound,
                                        upper->second));
  }
  drop_zero_deviations(fields, deviation, low, high);
}

LoadPool paired(Fields& fields, LoadPool pool) {
  for (const auto& [resource, bound] : pool.prod_high) {
    if (const auto whole = pool.high.find(resource); whole != pool.high.end() && bound > whole->second) {
      fields.error("prodHighThresholds", fmt::format("{} is {}, which is above its {} in highThresholds",
                                                     resource.str(), bound, whole->second));
    }
  }
  pair_bounds(fields, "lowThresholds", pool.deviation, pool.low, pool.high);
  pair_bounds(fields, "prodLowThresholds", pool.deviation, pool.prod_low, pool.prod_high);
  return pool;
}

}  // namespace

void read_low_node_load(Fields& args, const Surroundings& around, Draft& draft) {
  auto& balance = draft.strategy.args.emplace<LoadBalanceArgs>();
  balance.koordinator_order = true;
  LoadPool shared{.name = "default"};
  read_pool_maps(args, shared);
  std::uint32_t shared_sightings = 5;
  read_anomaly_condition(args, shared_sightings);
  shared.sustain = sustain_of(shared_sightings, around.interval);
  args.objects("nodePools", [&](Fields& entry) {
    LoadPool pool = shared;
    pool.name = entry.get<std::string>("name");
    pool.nodes = {};
    pool.deviation = false;
    read_pool_maps(entry, pool);
    std::uint32_t sightings = shared_sightings;
    read_anomaly_condition(entry, sightings);
    pool.sustain = sustain_of(sightings, around.interval);
    balance.pools.push_back(paired(entry, std::move(pool)));
  });
  // Last, so that a node of a listed pool is judged by that pool's thresholds.
  balance.pools.push_back(paired(args, std::move(shared)));
  std::erase_if(balance.pools, [](const LoadPool& pool) { return pool.low.empty() && pool.prod_low.empty(); });
  if (balance.pools.empty()) draft.idle = "no resource has both lowThresholds and highThresholds";

  args.read("numberOfNodes", balance.number_of_nodes, 0, most_int32);
  UsageSourceConfig& source =
      draft.source.emplace(UsageSourceConfig{.type = UsageSourceConfig::Type::node_metric, .max_age = 180s});
  read_seconds(args, "nodeMetricExpirationSeconds", source.max_age);
  if (source.max_age == Duration{}) args.error("nodeMetricExpirationSeconds", "this must be above 0");
  args.get<std::optional<Duration>>("detectorCacheTimeout");
  read_native_switches(args, draft);
}

void read_custom_priority(Fields& args, const Surroundings& /*around*/, Draft& draft) {
  auto& order = draft.strategy.args.emplace<TierArgs>();
  args.objects("evictionOrder", [&](Fields& entry) {
    TierArgs::Tier tier{.name = entry.get<std::string>("name")};
    if (tier.name.empty() || std::ranges::count(order.tiers, tier.name, &TierArgs::Tier::name) > 0)
      entry.error("name", "each entry needs a name of its own");
    entry.require("nodeSelector", "{matchLabels: {pool: spot}}");
    read_label_selector(entry, "nodeSelector", tier.nodes);
    for (const std::string_view unused : {"keepThreshold", "rejectThreshold"}) {
      if (entry.has(unused)) entry.warn(unused, "this has no effect, as in Koordinator");
    }
    order.tiers.push_back(std::move(tier));
  });
  if (order.tiers.size() < 2)
    args.error("evictionOrder", "list at least two tiers of nodes; pods move from earlier ones to later ones");
  order.drain = args.choice("mode", {"BestEffort", "DrainNode"}, "BestEffort") == "DrainNode";
  if (args.get("autoCordon", false))
    args.warn("autoCordon", "nothing is cordoned; a taint keeps replacements off a node while it is emptied");
  read_label_selector(args, "nodeSelector", draft.strategy.nodes);
  read_native_switches(args, draft);
}

void read_fragmentation_aware(Fields& args, const Surroundings& /*around*/, Draft& draft) {
  auto& fragmentation = draft.strategy.args.emplace<FragmentationArgs>(FragmentationArgs{
      .resources = read_resource_names(args, "resources"), .imbalance_threshold = 0.15, .min_improvement = 0.02});
  args.read("imbalanceThreshold", fragmentation.imbalance_threshold, 0.0, no_upper_bound);
  args.read("minImprovementThreshold", fragmentation.min_improvement, 0.0, no_upper_bound);
  read_label_selector(args, "nodeSelector", draft.strategy.nodes);
  read_native_switches(args, draft);
}

void read_scale_down_bin_pack(Fields& args, const Surroundings& /*around*/, Draft& draft) {
  auto& consolidation = draft.strategy.args.emplace<ConsolidationArgs>();
  const bool evicts = args.choice("strategy", {"CalculateOnly", "EvictDirectly"}, "CalculateOnly") == "EvictDirectly";
  if (evicts) args.require("maxPodsToEvict", "10");
  args.read("maxPodsToEvict", draft.strategy.limit, evicts ? 1U : 0U, std::uint32_t{most_int32});
  // Any node may be emptied, however full.
  for (const Symbol& resource : read_resource_names(args, "resources")) consolidation.thresholds[resource] = 100;
  Percentages weights;
  read_resource_map(args, "resourceWeights", weights, no_upper_bound);
  if (std::ranges::count(std::views::values(weights), 0.0) > 0)
    args.error("resourceWeights", "weights must be above 0");
  if (!evicts) {
    DeletionCostArgs costs;
    for (const auto& [resource, threshold] : consolidation.thresholds)
      costs.weights[resource] = weights.contains(resource) ? weights[resource] : 1;
    draft.strategy.args = std::move(costs);
  }
  read_label_selector(args, "nodeSelector", draft.strategy.nodes);
  read_native_scope(args, draft);
}

}  // namespace trimtab::config
