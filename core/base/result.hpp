#pragma once

#include <expected>
#include <string>
#include <utility>

namespace trimtab {

/// A value, or a message for the user that names the cause.
template <class T = void>
using Result = std::expected<T, std::string>;

inline std::unexpected<std::string> failure(std::string cause) {
  return std::unexpected<std::string>(std::move(cause));
}

}  // namespace trimtab
