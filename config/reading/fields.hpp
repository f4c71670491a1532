#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "config/reading/diagnostics.hpp"
#include "config/reading/spelling.hpp"
#include "config/reading/values.hpp"

namespace trimtab::config {

/// What becomes of a key or a word that is not known.
enum class Unknown : std::uint8_t {
  refuse,
  /// A key is refused all the same if ignoring it would evict more.
  warn,
  allow,
};

/// Reads one map of a file. Each field is stated once, by the call that reads it: that call makes the key known, and
/// records the value in force, given or default, for printing. A null counts as absent. Keys must outlive this object.
class Fields {
 public:
  using Reader = std::function<void(Fields&)>;

  /// `path` names the map in messages.
  Fields(const yaml::Node& map, std::string path, Diagnostics& diagnostics, Unknown unknown);

  /// The member, which is left to the caller and not printed. Null if absent.
  const yaml::Node* take(std::string_view key);
  bool has(std::string_view key) { return take(key) != nullptr; }
  /// Reports the key if it is absent.
  bool require(std::string_view key, std::string_view example = {});

  /// Whether `value` was set from the file. Otherwise it keeps its default.
  template <class T>
  bool read(std::string_view key, T& value) {
    const bool given = read_unprinted(key, value);
    put(key, encode(value));
    return given;
  }
  /// The same for a value that must be from `lowest` to `highest`.
  template <class T, class Bound>
  bool read(std::string_view key, T& value, Bound lowest, Bound highest) {
    if (!read(key, value)) return false;
    if (value < lowest || value > highest) out_of_range(key, encode(lowest), encode(highest));
    return value >= lowest && value <= highest;
  }
  /// For spellings that are printed in another form, and for keys without effect.
  template <class T>
  bool read_unprinted(std::string_view key, T& value) {
    const yaml::Node* node = take(key);
    if (!node) return false;
    T given{};
    const Decoded done = decode(*node, given);
    if (done) value = std::move(given);
    return accept(key, done);
  }
  template <class T>
  T get(std::string_view key, T fallback = {}) {
    read(key, fallback);
    return fallback;
  }

  /// One of `known`, in any letter case. Gives its proper spelling, or `fallback`.
  std::string_view choice(std::string_view key, const Words& known, std::string_view fallback = {});
  /// A list of words. Those of `known` get their proper spelling.
  std::vector<Symbol> words(std::string_view key, const Words& known, Unknown unknown, const Words& fallback = {});

  /// Reads a nested map if it is there, and tells whether it is.
  bool object(std::string_view key, const Reader& reader);
  /// Reads a nested map, or its defaults.
  void section(std::string_view key, const Reader& reader);
  /// Reads each map of a list.
  void objects(std::string_view key, const Reader& reader);
  /// Reads a nested map, or its defaults, under a name and a rule of its own.
  void section(std::string_view key, std::string path, Unknown unknown, const Reader& reader);

  /// Sets what is printed for a key. A null prints nothing.
  void put(std::string_view key, yaml::Node value);
  /// With an empty key, about the map itself.
  void error(std::string_view key, std::string_view message);
  void warn(std::string_view key, std::string_view message);
  int line(std::string_view key = {}) const;
  const yaml::Node& node() const { return map_; }
  Diagnostics& diagnostics() const { return diagnostics_; }

  /// Deals with the keys that were not asked for, and gives the map as it is to be printed.
  yaml::Node finish();

 private:
  std::string path_of(std::string_view key) const;
  bool accept(std::string_view key, const Decoded& done);
  void out_of_range(std::string_view key, const yaml::Node& lowest, const yaml::Node& highest);
  yaml::Node nested(const yaml::Node& map, std::string path, Unknown unknown, const Reader& reader);
  void report_repeated(const yaml::Node& member, const yaml::Node& used);
  void report_unknown(const yaml::Node& member);

  const yaml::Node& map_;
  std::string path_;
  Diagnostics& diagnostics_;
  Unknown unknown_;
  Words known_;
  yaml::Node completed_ = yaml::Node::map();
};

}  // namespace trimtab::config
