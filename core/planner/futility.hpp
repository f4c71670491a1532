#pragma once

#include <absl/container/flat_hash_map.h>

#include "core/base/uid.hpp"

namespace trimtab {

/// Counts how often in a row pods of one sort have landed no better, so that the thousands of nodes of a large cluster
/// do not each find that out again.
class Futility {
 public:
  /// After `tries` failures, only a few pods of the sort are worth a forecast, to see whether that has changed.
  bool spares(Uid sort, std::size_t tries) {
    const auto found = failures_.find(sort);
    if (found == failures_.end() || found->second < tries || (found->second - tries) % one_in == one_in - 1)
      return false;
    ++found->second;
    return true;
  }

  void failed(Uid sort) { ++failures_[sort]; }
  void succeeded(Uid sort) { failures_.erase(sort); }
  void clear() { failures_.clear(); }

 private:
  static constexpr std::size_t one_in = 32;

  absl::flat_hash_map<Uid, std::size_t> failures_;
};

}  // namespace trimtab
