#pragma once

#include <cstddef>

// docs/limits.md states these.
namespace trimtab::wire {

/// Past these two a stream fails. The API server stores 1.5 MiB and nests 10,000 deep at most.
inline constexpr std::size_t max_object_bytes = std::size_t{16} << 20;
inline constexpr std::size_t max_nesting = 10'100;

/// Past these an object is unreadable.
inline constexpr std::size_t max_labels = 10'000;
inline constexpr std::size_t max_containers = 1'000;
inline constexpr std::size_t max_resource_names = 1'000;

}  // namespace trimtab::wire
