#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include <absl/strings/numbers.h>

namespace trimtab::kube {

/// A resourceVersion as a number. Zero if it is none.
inline std::uint64_t version_number(std::string_view text) {
  std::uint64_t number = 0;
  return absl::SimpleAtoi(absl::string_view(text.data(), text.size()), &number) ? number : 0;
}

/// How far a stream has come, for any thread to read.
struct Freshness {
  /// The newest version that the stream has delivered.
  std::atomic<std::uint64_t> seen = 0;
  /// The version of etcd just before the stream was listed from a cache.
  std::atomic<std::uint64_t> wanted = 0;

  /// Until then, either the kind has not changed between the two versions or the cache lags.
  bool proven() const { return seen >= wanted; }
};

}  // namespace trimtab::kube
