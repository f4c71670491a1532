#pragma once

#include "adapters/kube/api/connection.hpp"
#include "adapters/ports.hpp"
#include "core/policy/usage_settings.hpp"

namespace trimtab::usage {

using Deliver = std::function<void(Result<UsageBatch>)>;

/// Serves `ClusterPort::measure`. The batches' `source` is left to the caller.
std::unique_ptr<Subscription> measure(const std::shared_ptr<kube::Connection>& connection,
                                      const UsageSettings& settings, const UsageSourceConfig& config, Deliver deliver);

}  // namespace trimtab::usage
