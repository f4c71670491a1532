#include <cmath>

#include "core/model/keys.hpp"
#include "core/placement/rules/rules.hpp"

namespace trimtab::placing {
namespace {

/// One resource as a filter or score sees it.
struct Demand {
  const Symbol* name;
  std::int64_t amount;
  const std::int64_t* allocatable;
  const std::int64_t* requested;
  std::int64_t weight = 1;

  bool fits(NodeId node) const { return requested[node] >= 0 && amount <= allocatable[node] - requested[node]; }
  /// With the pod on the node, and at most what is allocatable.
  std::int64_t used(NodeId node) const { return fits(node) ? requested[node] + amount : allocatable[node]; }
  double share(NodeId node) const { return static_cast<double>(used(node)) / static_cast<double>(allocatable[node]); }
};

using Demands = absl::InlinedVector<Demand, 4>;

Demand demand_for(NodeTable& nodes, const Symbol& resource, std::int64_t amount) {
  const Ledger& ledger = nodes.ledger(resource);
  return {&resource, amount, ledger.allocatable.data(), ledger.requested.data()};
}

// Scores leave out the pod count, and extended resources that the pod does not ask for.
Demands scored_demands(Question& question, const SchedulerProfile::Weights& resources, bool with_defaults) {
  const Footprint& footprint = question.spec.footprint;
  Demands demands;
  for (const auto& [name, weight] : resources) {
    std::int64_t amount = footprint.requests.get(name);
    const bool basic = name == keys::cpu || name == keys::memory || name == keys::ephemeral_storage;
    if (name == keys::pods || (!basic && amount == 0)) continue;
    if (with_defaults && name == keys::cpu) amount = footprint.scored_cpu - question.spec.pod_level_cpu;
    if (with_defaults && name == keys::memory) amount = footprint.scored_memory - question.spec.pod_level_memory;
    Demand& demand = demands.emplace_back(demand_for(question.nodes, name, amount));
    demand.weight = weight;
    if (with_defaults) demand.requested = question.nodes.scored(name).data();
  }
  return demands;
}

std::int64_t along_shape(const SchedulerProfile& profile, std::int64_t utilization) {
  const auto& shape = profile.shape;
  for (std::size_t index = 0; index < shape.size(); ++index) {
    const auto [at, score] = shape[index];
    if (utilization > at) continue;
    if (index == 0) return 10 * score;
    const auto [from, start] = shape[index - 1];
    return 10 * start + 10 * (score - start) * (utilization - from) / (at - from);
  }
  return shape.empty() ? 0 : 10 * shape.back().second;
}

std::int64_t ratio_score(const SchedulerProfile& profile, const Demands& demands, NodeId node) {
  std::int64_t sum = 0;
  std::int64_t weights = 0;
  for (const Demand& demand : demands) {
    if (demand.allocatable[node] <= 0) continue;
    const std::int64_t score = along_shape(profile, percent(demand.used(node), demand.allocatable[node]));
    sum += score * demand.weight;
    weights += score > 0 ? demand.weight : 0;
  }
  return weights == 0 ? 0 : (2 * sum + weights) / (2 * weights);
}

double share_deviation(const Demands& demands, NodeId node) {
  absl::InlinedVector<double, 4> shares;
  double sum = 0;
  for (const Demand& demand : demands) {
    if (demand.allocatable[node] > 0) sum += shares.emplace_back(demand.share(node));
  }
  if (shares.size() < 2) return 0;
  if (shares.size() == 2) return std::abs(shares[0] - shares[1]) / 2;
  const auto count = static_cast<double>(shares.size());
  double squares = 0;
  for (const double share : shares) squares += (share - sum / count) * (share - sum / count);
  return std::sqrt(squares / count);
}

}  // namespace

void filter_resources(Question& question, Sieve& sieve) {
  const Resources& requests = question.spec.footprint.requests;
  Demands demands{demand_for(question.nodes, keys::pods, requests.pods)};
  const auto ask = [&](const Symbol& name, std::int64_t amount) {
    if (amount > 0) demands.push_back(demand_for(question.nodes, name, amount));
  };
  ask(keys::cpu, requests.cpu);
  ask(keys::memory, requests.memory);
  ask(keys::ephemeral_storage, requests.ephemeral_storage);
  for (const auto& [name, amount] : requests.extended) ask(name, amount);

  std::vector<std::vector<std::int64_t>> with_nominees;
  for (Demand& demand : question.nominees.empty() ? std::span<Demand>() : std::span(demands)) {
    auto& requested = with_nominees.emplace_back(demand.requested, demand.requested + question.nodes.size());
    for (const auto& [node, nominee] : question.nominees) {
      const std::int64_t more = nominee->footprint().requests.get(*demand.name);
      if (__builtin_add_overflow(requested[node], more, &requested[node])) requested[node] = INT64_MAX;
    }
    demand.requested = requested.data();
  }

  std::string text;
  Symbol last;
  const auto shortages = [&](NodeId node) {
    text.clear();
    for (const Demand& demand : demands) {
      if (demand.fits(node)) continue;
      if (!text.empty()) text += reason_separator;
      if (*demand.name == keys::pods) {
        text += "Too many pods";
      } else {
        text.append("Insufficient ").append(demand.name->str());
      }
    }
    if (last != text) last = Symbol(text);
    return last;
  };
  // One pass for each resource is the fastest way, and an earlier one has already named all that a node lacks.
  for (const Demand demand : demands) sieve.keep([demand](NodeId node) { return demand.fits(node); }, shortages);
}

void score_fit(Question& question, const SchedulerProfile& profile, ScoreSheet& sheet) {
  const Demands demands = scored_demands(question, profile.fit_resources, true);
  if (profile.fit == SchedulerProfile::Fit::requested_to_capacity_ratio) {
    return sheet.add_absolute(profile.fit_weight, [&](NodeId node) { return ratio_score(profile, demands, node); });
  }
  const bool packs = profile.fit == SchedulerProfile::Fit::most_allocated;
  const auto score = [packs](const Demand& demand, NodeId node) {
    const std::int64_t whole = demand.allocatable[node];
    return percent(packs ? demand.used(node) : whole - demand.used(node), whole);
  };
  // Nearly every forecast has the default resources and weights, which need neither a loop nor a division.
  const bool by_default = demands.size() == 2 && demands[0].weight == demands[1].weight;
  sheet.add_absolute(profile.fit_weight, [by_default, score, list = std::span(demands)](NodeId node) {
    if (by_default && list[0].allocatable[node] > 0 && list[1].allocatable[node] > 0)
      return (score(list[0], node) + score(list[1], node)) / 2;
    std::int64_t sum = 0;
    std::int64_t weights = 0;
    for (const Demand& demand : list) {
      if (demand.allocatable[node] <= 0) continue;
      sum += demand.weight * score(demand, node);
      weights += demand.weight;
    }
    return sum / std::max<std::int64_t>(weights, 1);
  });
}

void score_balance(Question& question, const SchedulerProfile& profile, ScoreSheet& sheet) {
  const Demands demands = scored_demands(question, profile.balanced_resources, false);
  if (demands.size() < 2 || std::ranges::all_of(demands, [](const Demand& demand) { return demand.amount == 0; }))
    return;
  const auto score = [](double deviation) { return static_cast<std::int64_t>((1 - deviation) * 100); };
  if (demands.size() > 2) {
    return sheet.add_absolute(profile.balanced_weight,
                              [&](NodeId node) { return score(share_deviation(demands, node)); });
  }
  sheet.add_absolute(profile.balanced_weight, [score, first = demands[0], second = demands[1]](NodeId node) {
    const bool both = first.allocatable[node] > 0 && second.allocatable[node] > 0;
    return score(both ? std::abs(first.share(node) - second.share(node)) / 2 : 0);
  });
}

}  // namespace trimtab::placing
