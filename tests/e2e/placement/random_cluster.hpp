#pragma once

#include <random>
#include <vector>

#include "tools/lab/json.hpp"

namespace trimtab::lab {

/// Makes up the objects of a cluster that uses every feature the scheduler filters or scores by.
class RandomCluster {
 public:
  RandomCluster(unsigned seed, int nodes);

  /// Everything but pods, in the order to create it.
  std::vector<Json> furniture();
  /// `owners` are the controllers among the furniture, as the server returned them.
  Json pod(const std::vector<Json>& owners);
  /// Fits only once the scheduler has seen the last node and the last volume.
  Json sentinel();
  std::string any_node();
  /// From 0 to `bound`, exclusive.
  int below(int bound) { return static_cast<int>(random_() % static_cast<unsigned>(bound)); }

 private:
  bool chance(int percent) { return below(100) < percent; }
  std::string pick(std::initializer_list<const char*> choices);
  std::string node_name(int index) const;
  Json node(int index);
  Json owner(int index);
  Json container(const std::string& name);
  Json pod_spec(const std::string& app);
  void add_node_rules(Json& spec);
  void add_pod_rules(Json& spec, const std::string& app);
  Json node_term();
  Json pod_term(const std::string& app);
  void add_volume(int index, std::vector<Json>& objects);

  std::mt19937 random_;
  /// Keeps the names of one cluster apart from those of the one before.
  std::string prefix_;
  int nodes_;
  bool shuffled_;
  int pods_ = 0;
};

}  // namespace trimtab::lab
