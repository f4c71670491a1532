#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/base/result.hpp"

namespace trimtab::wire {

/// The key of a list, and how many brackets are open inside it.
struct ItemsAt {
  std::string_view key = "items";
  std::size_t depth = 2;
};

/// Cuts a stream of JSON objects apart as it arrives. It checks strings, brackets and limits, not the rest of the
/// syntax.
class JsonSplitter {
 public:
  using Take = std::function<Result<>(std::string_view object)>;

  /// With `on_item`, the elements of the list at `items` go there one by one, and `on_object` then gets their
  /// object with that list empty.
  explicit JsonSplitter(Take on_object, Take on_item = {}, ItemsAt items = {});

  Result<> feed(std::string_view bytes);
  /// Fails in the middle of an object.
  Result<> finish() const;
  /// During `on_item`: the enclosing object as far as it has been read, closed.
  std::string head() const { return outer_ + "]}"; }

 private:
  /// Where the next bracket outside a string is, or the size of `bytes`.
  std::size_t find_bracket(std::string_view bytes);
  Result<> open_or_close(char bracket);
  bool between_objects() const { return depth_ == 0 || (in_items_ && depth_ == items_.depth); }
  std::string& buffer() { return in_items_ ? item_ : outer_; }

  Take on_object_;
  Take on_item_;
  ItemsAt items_;
  std::string outer_;
  std::string item_;
  std::size_t depth_ = 0;
  bool in_items_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace trimtab::wire
