#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/time.hpp"
#include "core/model/labels.hpp"

namespace trimtab {

/// Names to include or to exclude. With both lists empty, every name passes.
struct NameFilter {
  std::vector<Symbol> include;
  std::vector<Symbol> exclude;

  bool admits(const Symbol& name) const;
  bool operator==(const NameFilter&) const = default;
};

/// Resource name to percent.
using Percentages = std::map<Symbol, double>;

struct NodeTaintsArgs {
  bool include_prefer_no_schedule = false;
  /// Entries are `key` or `key=value`. An empty `included` considers no taint; an absent one, all.
  std::vector<std::string> excluded;
  std::optional<std::vector<std::string>> included;

  bool operator==(const NodeTaintsArgs&) const = default;
};

struct NodeAffinityArgs {
  bool required = false;
  bool preferred = false;

  bool operator==(const NodeAffinityArgs&) const = default;
};

struct ConditionFilter {
  /// An empty field matches anything.
  Symbol type;
  Symbol status;
  Symbol reason;
  std::optional<Duration> min_age;

  bool operator==(const ConditionFilter&) const = default;
};

struct PodLifeTimeArgs {
  std::optional<Duration> max_lifetime;
  std::vector<Symbol> states;
  std::vector<ConditionFilter> conditions;
  std::vector<std::int32_t> exit_codes;
  bool init_containers = false;
  bool ephemeral_containers = false;

  bool operator==(const PodLifeTimeArgs&) const = default;
};

struct FailedPodsArgs {
  Duration min_lifetime = 1h;
  std::vector<Symbol> reasons;
  std::vector<std::int32_t> exit_codes;
  bool init_containers = false;

  bool operator==(const FailedPodsArgs&) const = default;
};

struct TooManyRestartsArgs {
  std::int32_t threshold = 1;
  std::vector<Symbol> states;
  bool init_containers = false;

  bool operator==(const TooManyRestartsArgs&) const = default;
};

struct TopologySpreadArgs {
  /// `DoNotSchedule` and `ScheduleAnyway`.
  bool hard = true;
  bool soft = false;
  /// Kept for printing only: a balancing move always needs a better landing.
  std::optional<bool> balance_node_fit;

  bool operator==(const TopologySpreadArgs&) const = default;
};

/// A set of nodes that are balanced against each other.
struct LoadPool {
  std::string name;
  Selector nodes;
  /// Both have the same keys. With a user's own query the only key is `MetricResource`.
  Percentages low;
  Percentages high;
  /// The same for Koordinator's prod pods alone; empty if there are no such bounds.
  Percentages prod_low;
  Percentages prod_high;
  /// The bounds are distances from the pool's mean.
  bool deviation = false;
  /// Weighs the resources when ordering nodes; a missing one counts 1.
  std::map<Symbol, std::int64_t> weights;
  /// How long a node must stay above `high` before it is a source. Unset: the `node.sustain` setting.
  std::optional<Duration> sustain;

  bool operator==(const LoadPool&) const = default;
};

/// LowNodeUtilization, LoadAware and LowNodeLoad.
struct LoadBalanceArgs {
  /// A node belongs to the first pool that selects it.
  std::vector<LoadPool> pools;
  /// A position in `Policy::usage_sources`. Unset: requests.
  std::optional<std::size_t> source;
  /// Acts only with more under-used nodes than this.
  std::int32_t number_of_nodes = 0;
  /// Moves from one node within the limit window.
  std::optional<std::uint32_t> node_limit;
  /// Among pods that would do equally well, Koordinator's priority and QoS classes go before Kubernetes' own.
  bool koordinator_order = false;

  bool operator==(const LoadBalanceArgs&) const = default;
};

/// HighNodeUtilization.
struct ConsolidationArgs {
  Percentages thresholds;
  std::int32_t number_of_nodes = 0;
  bool only_thresholding_resources = false;

  bool operator==(const ConsolidationArgs&) const = default;
};

struct InterPodAntiAffinityArgs {
  bool operator==(const InterPodAntiAffinityArgs&) const = default;
};

struct PreferredPodAffinityArgs {
  bool operator==(const PreferredPodAffinityArgs&) const = default;
};

struct DuplicatesArgs {
  bool operator==(const DuplicatesArgs&) const = default;
};

struct MakeRoomArgs {
  bool operator==(const MakeRoomArgs&) const = default;
};

/// Koordinator's CustomPriority: pods move from earlier tiers of nodes to later ones.
struct TierArgs {
  struct Tier {
    std::string name;
    Selector nodes;

    bool operator==(const Tier&) const = default;
  };

  std::vector<Tier> tiers;
  /// `DrainNode`: a node is started on only if all its movable pods have a place.
  bool drain = false;

  bool operator==(const TierArgs&) const = default;
};

/// Koordinator's FragmentationAware: evens out the shares of a node's resources that are requested.
struct FragmentationArgs {
  std::vector<Symbol> resources;
  /// Bounds on the standard deviation of those shares, which run from 0 to 1.
  double imbalance_threshold = 0;
  double min_improvement = 0;

  bool operator==(const FragmentationArgs&) const = default;
};

/// Koordinator's ScaleDownBinPack with `CalculateOnly`.
struct DeletionCostArgs {
  /// What each resource counts for in the size of a pod.
  std::map<Symbol, double> weights;

  bool operator==(const DeletionCostArgs&) const = default;
};

/// The arguments of a plugin that a program registered, as JSON.
struct PluginArgs {
  std::string json;

  bool operator==(const PluginArgs&) const = default;
};

using StrategyArgs = std::variant<NodeTaintsArgs, NodeAffinityArgs, PodLifeTimeArgs, FailedPodsArgs,
                                  TooManyRestartsArgs, InterPodAntiAffinityArgs, PreferredPodAffinityArgs,
                                  DuplicatesArgs, TopologySpreadArgs, LoadBalanceArgs, ConsolidationArgs, MakeRoomArgs,
                                  TierArgs, FragmentationArgs, DeletionCostArgs, PluginArgs>;

}  // namespace trimtab
