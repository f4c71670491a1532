#pragma once

#include <map>

#include "config/plugins/catalog.hpp"
#include "config/policy_file.hpp"

namespace trimtab::config {

/// The part of reading a profile that DeschedulerPolicy and DeschedulerConfiguration share: the strategies, and the
/// plugins that a program registered.
class ProfileReader {
 public:
  /// A plugin's name in an `enabled` or `disabled` list.
  struct Mention {
    std::string name;
    int line = 0;
  };

  ProfileReader(const PluginNames& plugins, const Surroundings& around, Policy& policy, Diagnostics& diagnostics)
      : plugins_(plugins), around_(around), policy_(policy), diagnostics_(diagnostics) {}

  /// Every name that a profile may use.
  Words known_names() const;
  /// Reads `name` in its proper spelling, if it has one.
  std::string read_name(Fields& entry) const;
  /// Reads the `args` of a `pluginConfig` entry. Of two entries with one name, the first counts.
  void configure(Fields& entry, const std::string& name);
  bool is_configured(const std::string& name) const { return drafts_.contains(name); }

  /// Each adds the plugin to `profile`, or reports why it cannot be there.
  void enable_strategy(const Mention& mention, std::string_view point);
  void enable_registered_filter(const Mention& mention, std::string_view point);
  void enable_registered_method(const Mention& mention);
  void report_misplaced(const Mention& mention, std::string_view point, bool fatal);
  void warn_of_unused();

  Profile profile;

 private:
  struct Configured {
    Draft draft;
    int line = 0;
    bool used = false;
  };

  PluginArgs registered_args(const std::string& name);

  const PluginNames& plugins_;
  const Surroundings& around_;
  Policy& policy_;
  Diagnostics& diagnostics_;
  std::map<std::string, Configured> drafts_;
};

/// Reads `args` under the plugin's name, apart from the `apiVersion` and `kind` that it may carry.
void read_args(Fields& entry, std::string_view plugin, Unknown unknown, const Fields::Reader& reader);

/// The three `maxNoOfPodsToEvict*` keys and `timeWindows`.
void read_limits_and_windows(Fields& root, Policy& policy);

/// Prints `apiVersion` and `kind`, which `find_policy` has checked.
void read_header(Fields& root, std::string_view kind);

}  // namespace trimtab::config
