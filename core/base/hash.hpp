#pragma once

#include <cstddef>

namespace trimtab {

/// Folds `part` into `seed`. The same in every run, unlike Abseil's hashes, so it may decide an order.
constexpr std::size_t mix(std::size_t seed, std::size_t part) {
  const std::size_t product = (seed ^ (part + 0x9e3779b97f4a7c15U)) * 0xd6e8feb86659fd93U;
  return product ^ (product >> 32U);
}

}  // namespace trimtab
