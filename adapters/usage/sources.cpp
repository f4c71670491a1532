#include "adapters/usage/sources.hpp"

#include "adapters/usage/metrics_api.hpp"
#include "adapters/usage/node_metric.hpp"
#include "adapters/usage/prometheus.hpp"

namespace trimtab::usage {

std::unique_ptr<Subscription> measure(const std::shared_ptr<kube::Connection>& connection,
                                      const UsageSettings& settings, const UsageSourceConfig& config, Deliver deliver) {
  using Type = UsageSourceConfig::Type;
  if (config.type == Type::node_metric) return follow_node_metrics(connection, std::move(deliver));
  const bool from_prometheus = config.type == Type::prometheus || config.type == Type::prometheus_query;
  Plan plan = from_prometheus ? prometheus_plan(*connection, settings, config) : metrics_api_plan(*connection, config);
  return poll(connection, settings, std::move(plan), std::move(deliver));
}

}  // namespace trimtab::usage
