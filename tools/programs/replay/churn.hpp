#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "tools/programs/replay/stencil.hpp"

namespace trimtab::replay {

/// The bytes of the two watches.
struct Streams {
  std::string nodes;
  std::string pods;
};

/// A cluster of 30 pods a node that never stops changing and never gives a strategy cause to act. Every workload and
/// node is in time replaced by one with new names, so whatever the agent fails to forget piles up.
class Churn {
 public:
  /// Takes its specimens from a real control plane, which is gone again on return.
  explicit Churn(std::size_t nodes);

  std::size_t node_count() const { return nodes_.size(); }
  /// Appends one node and one workload. All slots together give the cluster as it is now.
  void describe(std::size_t slot, Streams& streams) const;
  /// Appends the next few events. Nine in ten change a pod's status; the rest replace pods, workloads and nodes.
  void step(Streams& streams);

 private:
  /// Names and UIDs derive from serial numbers.
  using Serial = std::uint32_t;

  struct Replica {
    Serial serial = 0;
    std::uint32_t restarts = 0;
  };

  void print_node(std::size_t slot, std::string_view type, Streams& streams) const;
  void print_pod(std::size_t position, std::string_view type, Streams& streams) const;
  /// Deletes every `stride`th pod in the range, changes `renamed`, and creates their successors.
  void replace_pods(std::size_t first, std::size_t end, std::size_t stride, Serial& renamed, Streams& streams);

  std::optional<Stencil> node_;
  /// By restart count.
  std::vector<Stencil> pod_;
  /// What precedes the random letters of a pod's name, and makes them a mark that occurs nowhere else.
  std::string name_tail_;
  std::mt19937_64 random_{1};
  Serial serial_ = 0;
  std::vector<Serial> nodes_;
  std::vector<Serial> workloads_;
  /// Workload after workload. Pod `p` is on node `p % nodes`.
  std::vector<Replica> pods_;
};

}  // namespace trimtab::replay
