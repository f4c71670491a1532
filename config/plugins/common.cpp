#include "config/plugins/common.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/text/selector_text.hpp"

namespace trimtab::config {
namespace {

const Words standard_resources{"cpu", "memory", "pods", "ephemeral-storage", "MetricResource"};

Requirement read_expression(Fields& fields) {
  Requirement rule;
  fields.read("key", rule.key);
  const std::string_view op = fields.choice("operator", {"In", "NotIn", "Exists", "DoesNotExist"});
  if (op == "NotIn") rule.op = Operator::not_in;
  if (op == "Exists") rule.op = Operator::exists;
  if (op == "DoesNotExist") rule.op = Operator::does_not_exist;
  fields.read("values", rule.values);
  fields.require("operator", "In");
  if (const auto valid = validate_requirement(rule); !valid && !op.empty()) fields.error("", valid.error());
  return rule;
}

}  // namespace

bool lists(const std::vector<Symbol>& list, std::string_view word) {
  return std::ranges::any_of(list, [&](const Symbol& entry) { return entry == word; });
}

bool read_label_selector(Fields& fields, std::string_view key, Selector& selector) {
  if (!fields.has(key)) return false;
  // Whatever the rule around it: a key that is dropped from a selector always widens it.
  Fields inner(*fields.take(key), std::string(key), fields.diagnostics(), Unknown::refuse);
  for (const auto& [label, value] : inner.get<std::map<Symbol, Symbol>>("matchLabels")) {
    const Requirement& rule = selector.requirements.emplace_back(Requirement{label, Operator::in, {value}});
    if (const auto valid = validate_requirement(rule); !valid) inner.error("matchLabels", valid.error());
  }
  inner.objects("matchExpressions", [&](Fields& entry) { selector.requirements.push_back(read_expression(entry)); });
  fields.put(key, inner.finish());
  return true;
}

void read_namespaces(Fields& fields, std::string_view key, NameFilter& namespaces) {
  fields.section(key, [&](Fields& inner) {
    inner.read("include", namespaces.include);
    inner.read("exclude", namespaces.exclude);
    if (!namespaces.include.empty() && !namespaces.exclude.empty())
      inner.error("", "give include or exclude, not both");
    const auto complaint = [](const Symbol& name) {
      return fmt::format(
          "no namespace can be called \"{}\"; list exact lower-case names, one an entry, without wildcards",
          name.str());
    };
    for (const Symbol& name : namespaces.include) {
      if (!is_dns_label(name.str())) inner.warn("include", complaint(name));
    }
    for (const Symbol& name : namespaces.exclude) {
      if (!is_dns_label(name.str())) inner.error("exclude", complaint(name));
    }
  });
}

std::vector<Symbol> read_owner_kinds(Fields& fields, std::string_view key) {
  static const Words usual{"ReplicaSet", "StatefulSet", "DaemonSet", "Job", "ReplicationController",
                           "Node",       "Deployment",  "CronJob"};
  std::vector<Symbol> kinds = fields.words(key, usual, Unknown::allow);
  for (const auto& [indirect, direct] : {std::pair{"Deployment", "ReplicaSet"}, std::pair{"CronJob", "Job"}}) {
    if (lists(kinds, indirect) && !lists(kinds, direct)) {
      fields.warn(
          key, fmt::format("{0} matches no pod, because a {0}'s pods are owned by a {1}; list {1}", indirect, direct));
    }
  }
  return kinds;
}

void read_seconds(Fields& fields, std::string_view key, std::optional<Duration>& span) {
  constexpr std::int64_t longest = 1'000'000'000'000;
  std::optional<std::int64_t> seconds;
  if (span) seconds = std::chrono::floor<std::chrono::seconds>(*span).count();
  if (fields.read(key, seconds, std::int64_t{0}, longest)) span = std::chrono::seconds(seconds.value_or(0));
}

bool read_resource_map(Fields& fields, std::string_view key, Percentages& numbers, double highest) {
  Percentages given;
  fields.read_unprinted(key, given);
  for (const auto& [name, number] : given) {
    const auto standard = respell(name.str(), standard_resources);
    if (!standard && !name.str().contains('/') && !name.str().starts_with("hugepages-")) {
      fields.warn(key, fmt::format("nodes do not usually have a resource \"{}\"{}", name.str(),
                                   suggestion(name.str(), standard_resources)));
    }
    if (number < 0 || number > highest)
      fields.error(key, fmt::format("{} is {}, but must be from 0 to {}", name.str(), number, highest));
    if (!numbers.emplace(standard ? Symbol(*standard) : name, number).second)
      fields.error(key, name.str() + " is given twice");
  }
  fields.put(key, encode(numbers));
  return !numbers.empty();
}

std::vector<Symbol> read_resource_names(Fields& fields, std::string_view key) {
  std::vector<Symbol> names = fields.words(key, standard_resources, Unknown::allow, {"cpu", "memory"});
  std::vector<Symbol> sorted = names;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
    fields.error(key, twice->str() + " is listed twice");
  return names;
}

void drop_zero_deviations(Fields& fields, bool deviation, Percentages& low, Percentages& high) {
  std::erase_if(low, [&](const auto& bound) {
    if (!deviation || bound.second != 0) return false;
    fields.warn("useDeviationThresholds",
                fmt::format("{} is not balanced, because its lower deviation is 0", bound.first.str()));
    high.erase(bound.first);
    return true;
  });
}

void read_priority_threshold(Fields& fields, Protections& protections, bool value_wins) {
  fields.section("priorityThreshold", [&](Fields& inner) {
    inner.read("value", protections.priority_threshold, -most_int32 - 1, system_critical_priority);
    inner.read("name", protections.priority_threshold_class);
    if (!protections.priority_threshold || protections.priority_threshold_class.empty()) return;
    if (!value_wins) inner.error("", "give a priority value or a class name, not both");
    protections.priority_threshold_class = {};
  });
}

bool read_url(Fields& fields, std::string_view key, std::string& url) {
  if (!fields.read(key, url) || url.empty()) return false;
  const std::size_t host = url.find("://") + 3;
  const bool valid = (url.starts_with("http://") || url.starts_with("https://")) && host < url.size() &&
                     url[host] != '/' && std::ranges::all_of(url, [](unsigned char c) { return c > ' '; });
  // The value stays out of the message: it may hold a password.
  if (!valid) fields.error(key, "expected a URL such as http://prometheus.monitoring:9090");
  return valid;
}

}  // namespace trimtab::config
