#pragma once

#include <span>
#include <string_view>

namespace trimtab::fuzz {

struct Target {
  /// Also its directory in `corpus/`.
  std::string_view name;
  /// Throws `std::logic_error` if the input breaks a property of the parser.
  void (*run)(std::string_view input);
};

std::span<const Target> targets();

}  // namespace trimtab::fuzz
