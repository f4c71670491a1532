#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/symbol.hpp"

namespace trimtab {

/// Labels or annotations, sorted by key.
class Labels {
 public:
  using Entry = std::pair<Symbol, Symbol>;

  Labels() = default;
  Labels(std::initializer_list<std::pair<std::string_view, std::string_view>> entries);

  /// Null if the key is absent.
  const Symbol* find(const Symbol& key) const {
    for (const Entry& entry : entries_) {
      if (entry.first == key) return &entry.second;
    }
    return nullptr;
  }
  bool contains(const Symbol& key) const { return find(key) != nullptr; }
  /// Empty if the key is absent.
  std::string_view value(const Symbol& key) const;
  void set(Symbol key, Symbol value);
  void erase(const Symbol& key);
  void clear() { entries_.clear(); }

  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool operator==(const Labels&) const = default;

 private:
  std::vector<Entry> entries_;
};

enum class Operator : std::uint8_t { in, not_in, exists, does_not_exist, greater, less };

struct Requirement {
  Symbol key;
  Operator op = Operator::in;
  std::vector<Symbol> values;

  /// `value` is null if the key is absent.
  bool accepts(const Symbol* value) const;
  bool operator==(const Requirement&) const = default;
};

/// All requirements must hold, so an empty selector matches everything. Where Kubernetes has a selector that may be
/// absent and then matches nothing, the model has `std::optional<Selector>`.
struct Selector {
  std::vector<Requirement> requirements;

  /// One `in` requirement for each label.
  static Selector of(const Labels& labels);
  bool matches(const Labels& labels) const;
  bool empty() const { return requirements.empty(); }
  bool operator==(const Selector&) const = default;
};

std::size_t hash_value(const Labels& labels);
std::size_t hash_value(const Selector& selector);

}  // namespace trimtab
