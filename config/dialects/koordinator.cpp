// Koordinator's DeschedulerConfiguration, v1.0.0 to v1.8.0 and the plugins added since.

#include <algorithm>
#include <set>

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "config/dialects/dialects.hpp"
#include "config/dialects/profile_reader.hpp"
#include "config/plugins/evictors.hpp"

namespace trimtab::config {
namespace {

using Mentions = std::vector<ProfileReader::Mention>;

void read_listen_address(Fields& root, std::string_view key, ListenAddress& address) {
  if (std::string text; root.read_unprinted(key, text) && !text.empty()) {
    const std::size_t colon = text.rfind(':');
    const bool bare_ipv6 = !text.starts_with('[') && std::ranges::count(text, ':') > 1;
    if (colon != std::string::npos && !bare_ipv6) {
      if (!absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port < 0 || address.port > 65535) {
        root.error(key, "expected host:port, with a port from 0 to 65535");
      }
      text.erase(colon);
    } else if (!text.contains('.') && !bare_ipv6) {
      root.error(key, "expected host:port, such as 0.0.0.0:10251");
    }
    std::erase_if(text, [](char c) { return c == '[' || c == ']'; });
    if (!text.empty()) address.host = text;
  }
  root.put(key, encode(fmt::format(fmt::runtime(address.host.contains(':') ? "[{}]:{}" : "{}:{}"), address.host,
                                   address.port)));
}

/// Koordinator takes a zero or an empty value for the default.
template <class T>
void read_nonzero(Fields& fields, std::string_view key, T& value) {
  if (T given{}; fields.read_unprinted(key, given) && given != T{}) value = given;
  if (value < T{}) fields.error(key, "this must not be negative");
  fields.put(key, encode(value));
}

ProcessConfig read_process(Fields& root) {
  ProcessConfig process;
  root.read("deschedulingInterval", process.interval);
  root.read("dryRun", process.dry_run);
  read_listen_address(root, "healthzBindAddress", process.health);
  read_listen_address(root, "metricsBindAddress", process.metrics);
  const bool profiling = root.get<std::optional<bool>>("enableProfiling") == true;
  if (root.get<std::optional<bool>>("enableContentionProfiling") == true || profiling) {
    root.warn("enableProfiling", "ignored: trimtab serves no profiling pages");
  }
  root.section("leaderElection", [&](Fields& election) {
    election.read("leaderElect", process.leader_elect);
    read_nonzero(election, "leaseDuration", process.lease_duration);
    read_nonzero(election, "renewDeadline", process.renew_deadline);
    read_nonzero(election, "retryPeriod", process.retry_period);
    election.choice("resourceLock", {"leases", "endpointsleases", "configmapsleases"}, "leases");
    read_nonzero(election, "resourceName", process.lease_name);
    read_nonzero(election, "resourceNamespace", process.lease_namespace);
    if (process.leader_elect &&
        (process.lease_duration <= process.renew_deadline || process.renew_deadline <= process.retry_period)) {
      election.error("", "leaseDuration must be longer than renewDeadline, and that longer than retryPeriod");
    }
  });
  root.section("clientConnection", [&](Fields& client) {
    client.read("kubeconfig", process.kubeconfig);
    read_nonzero(client, "qps", process.qps);
    read_nonzero(client, "burst", process.burst);
    client.get<std::string>("contentType");
    client.get<std::string>("acceptContentTypes");
  });
  return process;
}

bool mentions(const Mentions& list, std::string_view name) {
  return std::ranges::count(list, name, &ProfileReader::Mention::name) > 0;
}

class KoordinatorProfile {
 public:
  KoordinatorProfile(const PluginNames& plugins, const Surroundings& around, Policy& policy, Diagnostics& diagnostics)
      : reader_(plugins, around, policy, diagnostics), around_(around), policy_(policy) {}

  Profile read(Fields& fields, const std::string& default_name) {
    reader_.profile.name = fields.get("name", default_name);
    read_label_selector(fields, "nodeSelector", reader_.profile.nodes);
    fields.section("plugins", [&](Fields& points) { read_points(points); });
    read_configs(fields);
    choose_evictor(fields);
    choose_filters(fields);
    for (const auto& mention : deschedule_) reader_.enable_strategy(mention, "deschedule");
    for (const auto& mention : balance_) reader_.enable_strategy(mention, "balance");
    reader_.warn_of_unused();
    return std::move(reader_.profile);
  }

 private:
  /// Merges a point with its default, and prints the result in a form that needs no default.
  Mentions read_point(Fields& points, std::string_view point, Mentions merged) {
    points.section(point, [&](Fields& set) {
      set.objects("disabled", [&](Fields& entry) {
        const std::string name = reader_.read_name(entry);
        std::erase_if(merged, [&](const auto& mention) { return name == "*" || mention.name == name; });
      });
      std::set<std::string> seen;
      set.objects("enabled", [&](Fields& entry) {
        const std::string name = reader_.read_name(entry);
        if (!seen.insert(name).second) entry.error("name", name + " is listed twice");
        if (!name.empty() && !mentions(merged, name)) merged.push_back({name, entry.line()});
      });
      const auto named = [](const Mentions& list) {
        yaml::Node printed = list.empty() ? yaml::Node{} : yaml::Node::list();
        for (const auto& mention : list)
          printed.children.emplace_back(yaml::Node::map()).set("name", encode(mention.name));
        return printed;
      };
      set.put("disabled", named({{"*"}}));
      set.put("enabled", named(merged));
    });
    return merged;
  }

  void read_points(Fields& points) {
    const Mentions migration{{std::string(migration_controller), points.line()}};
    deschedule_ = read_point(points, "deschedule", {});
    balance_ = read_point(points, "balance", {});
    evict_ = read_point(points, "evict", migration);
    // Before v1.2 there was no filter point, the one evict plugin filtered, and there were two strategies.
    early_release_ = !points.has("filter") && mentions(evict_, default_evictor) &&
                     std::ranges::all_of(
                         deschedule_, [](const auto& one) { return one.name == "RemovePodsViolatingNodeAffinity"; }) &&
                     std::ranges::all_of(balance_, [](const auto& one) { return one.name == "LowNodeLoad"; });
    filter_ = read_point(points, "filter", early_release_ ? evict_ : migration);
  }

  bool uses(std::string_view name) const { return mentions(evict_, name) || mentions(filter_, name); }

  void read_evictor_args(Fields& args) {
    evictor_ = read_default_evictor(args, around_);
    evictor_dry_run_ = early_release_;
    if (!args.read("dryRun", evictor_dry_run_) && early_release_) {
      args.warn("dryRun",
                "nothing is evicted: this file may be for Koordinator v1.0 or v1.1, where dryRun defaults to true; set "
                "it to false to evict");
    }
    for (const auto& [key, limit] : {std::pair{"maxNoOfPodsToEvictPerNode", &policy_.limits.per_node},
                                     std::pair{"maxNoOfPodsToEvictPerNamespace", &policy_.limits.per_namespace}}) {
      const auto given = args.get<std::optional<std::uint32_t>>(key);
      if (given && uses(default_evictor)) *limit = std::min(*given, limit->value_or(*given));
    }
  }

  void read_config(Fields& entry) {
    const std::string name = reader_.read_name(entry);
    if (!configured_.insert(name).second) entry.error("name", name + " is configured twice");
    if (name == default_evictor) {
      read_args(entry, name, Unknown::warn, [&](Fields& args) { read_evictor_args(args); });
    } else if (name == migration_controller) {
      read_args(entry, name, Unknown::refuse, [&](Fields& args) { migration_ = read_migration_controller(args); });
    } else if (respell(name, reader_.known_names())) {
      reader_.configure(entry, name);
    } else if (entry.take("args"); const auto meant = nearest(name, reader_.known_names())) {
      entry.error("name", fmt::format("unknown plugin \"{}\"; did you mean {}?", name, *meant));
    } else {
      entry.warn("name", fmt::format("unknown plugin \"{}\", ignored", name));
    }
  }

  /// Reads `pluginConfig` as if it had an empty entry for each enabled plugin that it lacks, so that they are printed.
  void read_configs(Fields& fields) {
    const yaml::Node* given = fields.take("pluginConfig");
    yaml::Node holder = yaml::Node::map();
    yaml::Node& list = holder.set("pluginConfig", given ? *given : yaml::Node::list());
    for (const Mentions* point : {&deschedule_, &balance_, &evict_, &filter_}) {
      for (const auto& [name, line] : *point) {
        const auto is_entry = [&name = name](const yaml::Node& entry) {
          const yaml::Node* key = find_member(entry, "name");
          return key && same_ignoring_case(key->text, name);
        };
        if (!respell(name, reader_.known_names()) || std::ranges::any_of(list.children, is_entry)) continue;
        list.children.emplace_back(yaml::Node{.type = yaml::Node::Type::map, .line = line})
            .set("name", encode(name))
            .line = line;
      }
    }
    Fields completed(holder, "", fields.diagnostics(), Unknown::refuse);
    completed.objects("pluginConfig", [&](Fields& entry) { read_config(entry); });
    fields.put("pluginConfig", completed.finish()["pluginConfig"]);
  }

  void choose_evictor(Fields& fields) {
    if (evict_.size() != 1) {
      return fields.error(
          "plugins",
          fmt::format(
              "evict needs exactly one plugin, but has {}; to replace MigrationController, list it under disabled",
              evict_.size()));
    }
    Profile& profile = reader_.profile;
    if (evict_.front().name == migration_controller) {
      profile.migration = migration_.migration;
      profile.removal = migration_.removal;
      profile.dry_run = migration_.dry_run;
    } else if (evict_.front().name == default_evictor) {
      profile.dry_run = evictor_dry_run_;
    } else {
      reader_.enable_registered_method(evict_.front());
    }
  }

  /// An evict plugin's own checks hold even where `filter` does not list it.
  void choose_filters(Fields& fields) {
    std::vector<Protections> protections;
    if (uses(migration_controller)) protections.push_back(migration_.protections);
    if (uses(default_evictor)) protections.push_back(evictor_);
    if (protections.empty()) {
      fields.warn("plugins", "no built-in filter is enabled; DefaultEvictor's default protections apply all the same");
    } else {
      reader_.profile.protections = std::move(protections);
    }
    for (const auto& mention : filter_) {
      if (mention.name != migration_controller && mention.name != default_evictor)
        reader_.enable_registered_filter(mention, "filter");
    }
  }

  ProfileReader reader_;
  const Surroundings& around_;
  Policy& policy_;
  Mentions deschedule_;
  Mentions balance_;
  Mentions evict_;
  Mentions filter_;
  bool early_release_ = false;
  std::set<std::string> configured_;
  MigrationArgs migration_;
  Protections evictor_;
  bool evictor_dry_run_ = false;
};

}  // namespace

yaml::Node read_koordinator(const yaml::Node& root, const PluginNames& plugins, Diagnostics& diagnostics,
                            LoadedPolicy& loaded) {
  // With no profile there is one by default, which runs users' jobs.
  yaml::Node whole = root;
  if (const yaml::Node* given = find_member(root, "profiles");
      !given || (!given->is_scalar() && given->children.empty())) {
    whole.set(given ? given->key : "profiles", yaml::Node::list()).children.push_back(yaml::Node::map());
  }
  Policy& policy = loaded.policy;
  Fields fields(whole, "", diagnostics, Unknown::refuse);
  read_header(fields, "DeschedulerConfiguration");
  const ProcessConfig& process = loaded.process.emplace(read_process(fields));
  read_label_selector(fields, "nodeSelector", policy.nodes);
  read_limits_and_windows(fields, policy);

  const Surroundings around{.interval = process.interval, .koordinator = true};
  const bool lone = fields.take("profiles")->children.size() == 1;
  fields.objects("profiles", [&](Fields& entry) {
    Profile profile =
        KoordinatorProfile(plugins, around, policy, diagnostics).read(entry, lone ? "koord-descheduler" : "");
    if (profile.name.empty() || std::ranges::count(policy.profiles, profile.name, &Profile::name) > 0) {
      entry.error("name", "each profile needs a name of its own");
    }
    profile.dry_run = profile.dry_run || process.dry_run;
    policy.profiles.push_back(std::move(profile));
  });
  return fields.finish();
}

}  // namespace trimtab::config
