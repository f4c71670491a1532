#include "adapters/usage/metrics_api.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "adapters/http/url.hpp"
#include "core/text/duration.hpp"

namespace trimtab::usage {
namespace {

void widen_window(Round& round, Duration window) {
  round.window = std::max(round.window, std::min<Duration>(window, 24h));
}

void read_node_metrics(Round& round, Element item) {
  round.node(text_of(item["metadata"]["name"])) = {sample_time(item["timestamp"]), load_of(item["usage"])};
  widen_window(round, parse_duration(text_of(item["window"])).value_or(0s));
}

void read_pod_metrics(Round& round, Element item) {
  for (const Element& container : elements_of(item["containers"])) {
    const Load load = load_of(container["usage"]);
    round.pods.add(text_of(item["metadata"]["namespace"]), text_of(item["metadata"]["name"]), load.cpu, load.memory);
  }
}

void read_metric_value(std::optional<double> Load::* part, Round& round, Element item) {
  const std::optional<Time> at = sample_time(item["timestamp"]);
  Round::Reading& reading = round.node(text_of(item["describedObject"]["name"]));
  if (!at) return;
  reading.at = std::min(*at, reading.at.value_or(never));
  reading.load.*part = as_fraction(quantity_of(item["value"]));
  for (const char* key : {"windowSeconds", "window"}) {  // v1beta2 and v1beta1.
    widen_window(round, from_seconds(std::min(quantity_of(item[key]).value_or(0), 1e6)));
  }
}

std::vector<Step> custom_metrics_steps(kube::Connection& connection) {
  const auto version = std::make_shared<std::string>();
  const auto metric = [&](const std::string& name, std::optional<double> Load::* part) {
    return Step{.what = name + " from custom.metrics.k8s.io",
                .request =
                    [&connection, version, name] {
                      return connection.request("GET", fmt::format("/apis/custom.metrics.k8s.io/{}/nodes/*/{}",
                                                                   http::escape(*version), name));
                    },
                .on_item = std::bind_front(read_metric_value, part)};
  };
  return {{.what = "custom.metrics.k8s.io",
           .request = [&connection] { return connection.request("GET", "/apis/custom.metrics.k8s.io"); },
           .on_rest = [version](Round&, Element group) -> Result<> {
             *version = text_of(group["preferredVersion"]["version"]);
             if (version->empty()) return failure("the API group names no version");
             return {};
           }},
          metric("node_cpu_usage_avg", &Load::cpu),
          metric("node_memory_usage_avg", &Load::memory)};
}

}  // namespace

Plan metrics_api_plan(kube::Connection& connection, const UsageSourceConfig& config) {
  const auto list = [&](const std::string& resource, void (*read)(Round&, Element)) {
    return Step{.what = resource + " from metrics.k8s.io",
                .request = [&connection,
                            resource] { return connection.request("GET", "/apis/metrics.k8s.io/v1beta1/" + resource); },
                .on_item = read};
  };
  if (config.type == UsageSourceConfig::Type::kubernetes_metrics) {
    return {.node_steps = {list("nodes", read_node_metrics)},
            .pod_steps = {list("pods", read_pod_metrics)},
            .advice = "check that metrics-server runs, with `kubectl top nodes`"};
  }
  return {.node_steps = custom_metrics_steps(connection),
          .pod_steps = {list("pods", read_pod_metrics)},
          .window = config.window,
          .fractions = true,
          .advice = "check that prometheus-adapter serves node_cpu_usage_avg and node_memory_usage_avg from 0 to 1"};
}

}  // namespace trimtab::usage
