#pragma once

#include "adapters/usage/poller.hpp"

namespace trimtab::usage {

/// A few grouped queries for the whole cluster: the user's own, or ours over node-exporter's and cAdvisor's series.
Plan prometheus_plan(kube::Connection& connection, const UsageSettings& settings, const UsageSourceConfig& config);

}  // namespace trimtab::usage
