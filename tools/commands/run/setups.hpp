#pragma once

#include "config/policy_file.hpp"
#include "core/engine/setup.hpp"
#include "tools/commands/run/options.hpp"

namespace trimtab {

config::PluginNames plugin_names(const Registry& plugins);
/// Fails if a plugin has the name of one of ours, or of another but for letter case.
Result<> check_plugin_names(const Registry& plugins);

/// Applies the options to a policy. Fails if it names a plugin that is missing or that refuses its arguments.
Result<SetupPtr> make_setup(Policy policy, const AgentOptions& options);

}  // namespace trimtab
