#pragma once

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace trimtab {

/// An object's UID, or any other identity, in 16 bytes.
struct Uid {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  /// The API server's UUIDs survive `parse` and `str` unchanged. Other text is hashed, and empty text is unset.
  static Uid parse(std::string_view text);
  /// An identity derived from names, the same in every run and release.
  static Uid of(std::initializer_list<std::string_view> parts);
  std::string str() const;

  explicit operator bool() const { return (high | low) != 0; }
  auto operator<=>(const Uid&) const = default;
  template <class State>
  friend State AbslHashValue(State state, const Uid& uid) {
    return State::combine(std::move(state), uid.high, uid.low);
  }
};

}  // namespace trimtab
