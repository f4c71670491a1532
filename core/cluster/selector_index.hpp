#pragma once

#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include "core/model/pod.hpp"

namespace trimtab {

/// Finds the subjects whose selectors may match a pod, without trying them all. It may name a few that do not.
class SelectorIndex {
 public:
  /// The empty namespace stands for all.
  void add(Uid subject, const Symbol& ns, const Selector& selector);
  void add(Uid subject, const Symbol& home, const PodTerm& term);
  void remove(Uid subject);
  /// May visit a subject more than once.
  void for_each(const Pod& pod, absl::FunctionRef<void(Uid)> visit) const;

 private:
  /// A namespace and one label that every match must have. An empty key stands for any labels.
  using Anchor = std::tuple<Symbol, Symbol, Symbol>;

  void anchor(Uid subject, Anchor at);

  absl::flat_hash_map<Anchor, absl::flat_hash_set<Uid>> subjects_;
  absl::flat_hash_map<Uid, std::vector<Anchor>> anchors_;
  /// How many anchors use each key, with one namespace or with all, so that other labels are passed over quickly.
  absl::flat_hash_map<std::pair<Symbol, bool>, std::size_t> keys_;
};

}  // namespace trimtab
