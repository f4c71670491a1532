#pragma once

#include "adapters/usage/sources.hpp"

namespace trimtab::usage {

/// Lists and watches Koordinator's NodeMetric objects.
std::unique_ptr<Subscription> follow_node_metrics(const std::shared_ptr<kube::Connection>& connection, Deliver deliver);

}  // namespace trimtab::usage
