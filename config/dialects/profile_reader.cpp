#include "config/dialects/profile_reader.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace trimtab::config {
namespace {

bool is_among(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

Words ProfileReader::known_names() const {
  Words names{default_evictor};
  if (around_.koordinator) names.push_back(migration_controller);
  for (const StrategyKind& kind : strategy_kinds()) names.push_back(kind.name);
  for (const auto* list : {&plugins_.strategies, &plugins_.filters, &plugins_.eviction_methods})
    names.insert(names.end(), list->begin(), list->end());
  return names;
}

std::string ProfileReader::read_name(Fields& entry) const {
  entry.require("name");
  auto name = entry.get<std::string>("name");
  if (const auto proper = respell(name, known_names())) name = *proper;
  entry.put("name", encode(name));
  return name;
}

void ProfileReader::configure(Fields& entry, const std::string& name) {
  Draft draft{.strategy = {.name = name}};
  if (const StrategyKind* kind = find_strategy_kind(name)) {
    const Unknown unknown = around_.koordinator && kind->upstream ? Unknown::warn : Unknown::refuse;
    read_args(entry, kind->name, unknown, [&](Fields& args) { kind->read(args, around_, draft); });
  } else {
    const yaml::Node* args = entry.take("args");
    if (args) entry.put("args", *args);
    draft.strategy.args = PluginArgs{args ? yaml::to_json(*args) : "{}"};
  }
  drafts_.emplace(name, Configured{std::move(draft), entry.line("name")});
}

void ProfileReader::enable_strategy(const Mention& mention, std::string_view point) {
  const StrategyKind* kind = find_strategy_kind(mention.name);
  if (kind ? kind->point != point : !is_among(plugins_.strategies, mention.name))
    return report_misplaced(mention, point, true);
  if (!is_configured(mention.name)) {
    if (kind && kind->upstream && !around_.koordinator) {
      diagnostics_.error(
          mention.line, mention.name,
          fmt::format("enabled, but not configured; add \"- name: {}\" and its args to pluginConfig", mention.name));
      return;
    }
    const yaml::Node nothing{.line = mention.line};
    Fields entry(nothing, "", diagnostics_, Unknown::refuse);
    configure(entry, mention.name);
  }
  Configured& configured = drafts_.at(mention.name);
  if (std::exchange(configured.used, true))
    return diagnostics_.warn(mention.line, mention.name, "enabled twice; once is enough");
  enable(configured.draft, profile, policy_, diagnostics_, configured.line);
}

PluginArgs ProfileReader::registered_args(const std::string& name) {
  const auto found = drafts_.find(name);
  if (found == drafts_.end()) return {"{}"};
  found->second.used = true;
  return std::get<PluginArgs>(found->second.draft.strategy.args);
}

void ProfileReader::enable_registered_filter(const Mention& mention, std::string_view point) {
  if (!is_among(plugins_.filters, mention.name)) return report_misplaced(mention, point, true);
  if (std::ranges::count(profile.plugin_filters, mention.name, &NamedPlugin::name) == 0) {
    profile.plugin_filters.push_back({mention.name, registered_args(mention.name)});
  }
}

void ProfileReader::enable_registered_method(const Mention& mention) {
  if (!is_among(plugins_.eviction_methods, mention.name)) return report_misplaced(mention, "evict", true);
  profile.removal.method = RemovalOptions::Method::plugin;
  profile.removal.plugin = mention.name;
  profile.removal.plugin_args = registered_args(mention.name);
}

void ProfileReader::report_misplaced(const Mention& mention, std::string_view point, bool fatal) {
  std::string message = fmt::format("{} cannot be enabled here", mention.name);
  if (const StrategyKind* kind = find_strategy_kind(mention.name)) {
    message += fmt::format("; move it to plugins.{}.enabled", kind->point);
    if (const auto found = drafts_.find(mention.name); fatal && found != drafts_.end()) found->second.used = true;
  } else if (!respell(mention.name, known_names())) {
    message = fmt::format("unknown plugin \"{}\"{}", mention.name, suggestion(mention.name, known_names()));
  }
  (diagnostics_.*(fatal ? &Diagnostics::error : &Diagnostics::warn))(mention.line,
                                                                     fmt::format("plugins.{}.enabled", point), message);
}

void ProfileReader::warn_of_unused() {
  for (const auto& [name, configured] : drafts_) {
    if (!configured.used)
      diagnostics_.warn(configured.line, name, "configured, but not enabled under plugins, so it does nothing");
  }
}

void read_args(Fields& entry, std::string_view plugin, Unknown unknown, const Fields::Reader& reader) {
  entry.section("args", std::string(plugin), unknown, [&](Fields& args) {
    reader(args);
    args.take("apiVersion");
    if (std::string kind;
        args.read_unprinted("kind", kind) && !same_ignoring_case(kind, fmt::format("{}Args", plugin))) {
      args.warn("kind", fmt::format("expected {}Args, but found \"{}\"", plugin, kind));
    }
  });
}

void read_limits_and_windows(Fields& root, Policy& policy) {
  for (const auto& [key, limit] : {std::pair{"maxNoOfPodsToEvictPerNode", &policy.limits.per_node},
                                   std::pair{"maxNoOfPodsToEvictPerNamespace", &policy.limits.per_namespace},
                                   std::pair{"maxNoOfPodsToEvictTotal", &policy.limits.total}}) {
    root.read(key, *limit);
    if (*limit == 0U)
      root.warn(
          key, "0 forbids every eviction (before descheduler v0.23 it meant no limit); leave the key out for no limit");
  }
  root.objects("timeWindows", [&](Fields& entry) {
    std::string schedule;
    Duration length{};
    const bool scheduled = entry.require("schedule", "\"0 22 * * *\"") && entry.read("schedule", schedule);
    if (!(entry.require("duration", "6h") && entry.read("duration", length) && scheduled)) return;
    if (auto window = TimeWindow::parse(schedule, length)) {
      policy.windows.push_back(std::move(*window));
    } else {
      entry.error("schedule", window.error());
    }
    // A zone given in any other way would be dropped, and open the window at the wrong hour.
    if (entry.has("timeZone"))
      entry.error("timeZone", "put the zone in the schedule, as in \"CRON_TZ=Europe/Berlin 0 22 * * *\"");
  });
}

void read_header(Fields& root, std::string_view kind) {
  root.take("apiVersion");
  root.take("kind");
  root.put("apiVersion", yaml::Node::string("descheduler/v1alpha2"));
  root.put("kind", yaml::Node::string(std::string(kind)));
  if (root.has("metadata")) root.warn("metadata", "ignored: a policy is a file, not an object of the cluster");
}

}  // namespace trimtab::config
