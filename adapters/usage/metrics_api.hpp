#pragma once

#include "adapters/usage/poller.hpp"

namespace trimtab::usage {

/// Nodes from metrics.k8s.io or custom.metrics.k8s.io, and pods from the former.
Plan metrics_api_plan(kube::Connection& connection, const UsageSourceConfig& config);

}  // namespace trimtab::usage
