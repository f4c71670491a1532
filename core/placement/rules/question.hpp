#pragma once

#include <bit>
#include <ranges>

#include <absl/container/inlined_vector.h>

#include "core/placement/placement.hpp"
#include "core/placement/tables/tables.hpp"

namespace trimtab::placing {

/// Node selector terms, bound to the label arrays so that testing a node touches nothing else.
class NodeMatcher {
 public:
  /// Matches no node until a term is added.
  explicit NodeMatcher(NodeTable& nodes) : nodes_(nodes) {}
  NodeMatcher(NodeTable& nodes, const NodeSelector& selector);

  /// The term must outlive the matcher.
  void add(const NodeTerm& term);
  bool matches(NodeId node) const;

 private:
  /// Without a column, the requirement is about the node's name.
  using Test = std::pair<const Requirement*, const LabelColumn*>;

  NodeTable& nodes_;
  absl::InlinedVector<absl::InlinedVector<Test, 2>, 1> terms_;
};

/// What the taints and cordon of a node mean to the pod.
struct TaintVerdict {
  bool known = false;
  bool cordoned = false;
  bool steered = false;
  /// `PreferNoSchedule` taints that it does not tolerate, apart from the steering taint.
  std::int32_t discouraging = 0;
  /// Names a taint that keeps it off the node, or is empty.
  Symbol barred;
};

/// A pod that the scheduler's filters take to be on a node already, since it is nominated and no less important.
struct Nominee {
  NodeId node;
  const Pod* pod;
};

/// One pod that asks for a node, with what several rules need to know about it.
class Question {
 public:
  Question(Tables& with_tables, const Pod& for_pod, const Assumptions& with_assumptions);

  /// Whether the node satisfies the pod's `nodeSelector` and required node affinity.
  bool selects(NodeId node) const;
  bool selects_all() const { return selector_.empty() && !required_; }
  const TaintVerdict& taints(NodeId node) {
    TaintVerdict& verdict = verdicts_[nodes.taints().domain(node)];
    if (!verdict.known) verdict = judge(*cluster.node(node).node);
    return verdict;
  }
  /// Whether a `PreferNoSchedule` taint counts against the pod on any node whose taints were asked about.
  bool is_discouraged() const {
    return std::ranges::any_of(verdicts_,
                               [](const TaintVerdict& verdict) { return verdict.steered || verdict.discouraging > 0; });
  }
  /// Unset unless the scheduler counts `other` on a node that exists.
  std::optional<NodeId> node_of(const Pod& other) const;

  Tables& tables;
  const Cluster& cluster;
  NodeTable& nodes;
  const Pod& pod;
  const PodSpec& spec;
  const Assumptions& assumptions;
  std::vector<Nominee> nominees;

 private:
  TaintVerdict judge(const Node& node) const;

  absl::InlinedVector<std::pair<const LabelColumn*, const Symbol*>, 2> selector_;
  std::optional<NodeMatcher> required_;
  std::vector<TaintVerdict> verdicts_;
};

/// The nodes that have passed the filters so far and, if wanted, why the others have not.
class Sieve {
 public:
  /// `reasons` is by `NodeId`, or null.
  Sieve(std::span<const NodeId> nodes, std::vector<Symbol>* reasons)
      : left_(nodes.begin(), nodes.end()), reasons_(reasons) {}

  /// `why` is a reason, or gives the reason for a node.
  template <class Passes, class Why>
  void keep(Passes passes, const Why& why) {
    for (const NodeId node : reasons_ ? std::span(left_) : std::span<NodeId>()) {
      if (passes(node)) continue;
      if constexpr (std::is_same_v<Why, Symbol>) {
        (*reasons_)[node] = why;
      } else {
        (*reasons_)[node] = why(node);
      }
    }
    // Verdicts are gathered as bits. A branch on each could not be foreseen, and a store that waits for one would hold
    // up the loads for the next.
    NodeId* kept = left_.data();
    for (std::span<const NodeId> rest = left_; !rest.empty();) {
      const std::span<const NodeId> chunk = rest.first(std::min<std::size_t>(rest.size(), 64));
      rest = rest.subspan(chunk.size());
      std::uint64_t passed = 0;
      for (const NodeId node : std::views::reverse(chunk)) passed = 2 * passed + (passes(node) ? 1 : 0);
      if (passed == UINT64_MAX && kept == chunk.data()) {
        kept += chunk.size();
        continue;
      }
      for (; passed != 0; passed &= passed - 1) *kept++ = chunk[static_cast<std::size_t>(std::countr_zero(passed))];
    }
    left_.resize(static_cast<std::size_t>(kept - left_.data()));
  }

  void drop_all(const std::string& why) {
    keep([](NodeId) { return false; }, Symbol(why));
  }

  /// In their first order.
  const std::vector<NodeId>& left() const { return left_; }

 private:
  std::vector<NodeId> left_;
  std::vector<Symbol>* reasons_;
};

}  // namespace trimtab::placing
