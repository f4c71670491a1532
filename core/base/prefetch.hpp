#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <span>

namespace trimtab {

/// Starts loading the beginning of an array into the cache. An event concerns a pod that is in no cache, and most of
/// its cost is waiting for memory, so loads that do not depend on each other are started together.
template <class Range>
void prefetch(const Range& range) {
  constexpr std::size_t line = 64;
  const auto bytes = std::as_bytes(std::span(range));
  for (std::size_t at = 0; at < std::min(bytes.size(), 10 * line); at += line) {
    __builtin_prefetch(&bytes[at]);
    // GCC deletes a loop that has no other effect.
    std::atomic_signal_fence(std::memory_order_acquire);
  }
}

}  // namespace trimtab
