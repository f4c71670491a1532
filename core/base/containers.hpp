#pragma once

#include <algorithm>
#include <utility>

namespace trimtab {

template <class Range, class Value>
bool has(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

/// The value under `key`, or null.
template <class Map, class Key>
auto* find_in(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

/// Removes one occurrence of `value`, if there is one, without keeping the order.
template <class Vector, class Value>
void swap_erase(Vector& vector, const Value& value) {
  const auto found = std::find(vector.begin(), vector.end(), value);
  if (found == vector.end()) return;
  std::swap(*found, vector.back());
  vector.pop_back();
}

/// `member` must be in the range.
template <class Range, class Value>
void replace_member(Range& range, const Value& member, const Value& successor) {
  *std::find(range.begin(), range.end(), member) = successor;
}

/// Removes `member` from the set or vector under `key`, and the key with its last member.
template <class Map, class Key, class Member>
void erase_member(Map& map, const Key& key, const Member& member) {
  const auto found = map.find(key);
  if (found == map.end()) return;
  if constexpr (requires { found->second.pop_back(); }) {
    swap_erase(found->second, member);
  } else {
    found->second.erase(member);
  }
  if (found->second.empty()) map.erase(found);
}

}  // namespace trimtab
