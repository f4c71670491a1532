#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "core/base/interned.hpp"

namespace trimtab {

/// A shared string. Making one takes a lock and a lookup; comparing two for equality takes one instruction.
class Symbol {
 public:
  Symbol() = default;
  explicit Symbol(std::string_view text) : text_(text, hash_of(text)) {}
  /// For a caller who has `hash_of(text)` already.
  static Symbol hashed(std::string_view text, std::size_t hash) {
    Symbol symbol;
    symbol.text_ = {text, hash};
    return symbol;
  }
  static std::size_t hash_of(std::string_view text) { return std::hash<std::string_view>{}(text); }

  const std::string& str() const { return *text_; }
  bool empty() const { return text_.is_blank(); }
  std::size_t hash() const { return text_.hash(); }

  bool operator==(const Symbol&) const = default;
  bool operator==(std::string_view text) const { return str() == text; }
  /// Alphabetical, so that the order is the same in every run.
  std::strong_ordering operator<=>(const Symbol& other) const {
    return *this == other ? std::strong_ordering::equal : str() <=> other.str();
  }
  template <class State>
  friend State AbslHashValue(State state, const Symbol& symbol) {
    return State::combine(std::move(state), symbol.text_);
  }

 private:
  Interned<std::string> text_;
};

}  // namespace trimtab
