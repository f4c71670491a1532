#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/reading/fields.hpp"
#include "core/policy/policy.hpp"

// What the arguments of several plugins have in common.
namespace trimtab::config {

/// What the rest of the file tells a plugin's reader.
struct Surroundings {
  /// `metricsProviders`.
  std::vector<UsageSourceConfig> providers;
  /// Koordinator's `deschedulingInterval`.
  Duration interval{};
  bool koordinator = false;
};

/// A strategy as its arguments describe it. It has no effect until a profile enables it.
struct Draft {
  StrategyConfig strategy;
  std::optional<UsageSourceConfig> source;
  /// If not empty, why the strategy can do nothing.
  std::string idle;
  /// For arguments that govern the whole profile.
  std::function<void(Profile&)> adjust_profile;
};

inline constexpr std::int32_t most_int32 = std::numeric_limits<std::int32_t>::max();

bool lists(const std::vector<Symbol>& list, std::string_view word);

/// A LabelSelector object. Tells whether it was given.
bool read_label_selector(Fields& fields, std::string_view key, Selector& selector);
/// `{include | exclude}`.
void read_namespaces(Fields& fields, std::string_view key, NameFilter& namespaces);
std::vector<Symbol> read_owner_kinds(Fields& fields, std::string_view key);
/// A count of seconds.
void read_seconds(Fields& fields, std::string_view key, std::optional<Duration>& span);
/// Resource names to numbers from 0 to `highest`. Tells whether there are any.
bool read_resource_map(Fields& fields, std::string_view key, Percentages& numbers, double highest);
std::vector<Symbol> read_resource_names(Fields& fields, std::string_view key);
/// Volcano and Koordinator leave out a resource whose lower deviation is 0.
void drop_zero_deviations(Fields& fields, bool deviation, Percentages& low, Percentages& high);
/// With `value_wins`, a value and a class name may both be given.
void read_priority_threshold(Fields& fields, Protections& protections, bool value_wins);
/// An http or https URL.
bool read_url(Fields& fields, std::string_view key, std::string& url);

}  // namespace trimtab::config
