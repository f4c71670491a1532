#pragma once

#include "adapters/kube/cluster.hpp"
#include "config/settings.hpp"
#include "tools/commands/command.hpp"

// From the options that commands share to what they stand for.
namespace trimtab {

/// Reads `--actor-config` and each `--section.key=value`.
Result<config::Settings> load_settings(const PolicyOptions& options);

kube::ClusterOptions kube_options(const ClusterOptions& cluster, const config::Settings& settings);

}  // namespace trimtab
