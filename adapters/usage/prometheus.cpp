#include "adapters/usage/prometheus.hpp"

#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "adapters/http/url.hpp"

namespace trimtab::usage {
namespace {

constexpr Duration default_window = 2min;

/// Makes the requests, with credentials read afresh for each.
struct Prometheus {
  kube::Connection& connection;
  UsageSettings settings;
  UsageSourceConfig config;
  std::string secret_token;

  Result<http::Request> request(const std::string& query) const {
    const Result<http::Url> url = http::parse_url(config.url);
    if (!url) return failure("its address is " + url.error());
    // kubernetes-sigs/descheduler shows Prometheus its service account and expects the cluster's CA. We follow it for
    // its own kind of source, but only over TLS, and never with a person's credentials.
    const kube::Access& cluster = connection.credentials().access();
    const bool as_pod =
        cluster.service_account && url->scheme == "https" && config.type == UsageSourceConfig::Type::prometheus_query;

    http::Endpoint endpoint{.url = config.url};
    if (as_pod || !settings.ca_file.empty()) {
      auto ca = kube::read_trimmed(settings.ca_file.empty() ? cluster.ca_file.string() : settings.ca_file, "CA file");
      if (!ca) return failure(ca.error());
      endpoint.ca = *std::move(ca);
    }
    const Result<std::string> proof =
        authorization(as_pod && url->user_info.empty() ? cluster.token_file.string() : "");
    if (!proof) return failure(proof.error());
    http::Request request{.endpoint = std::make_shared<const http::Endpoint>(std::move(endpoint)),
                          .path = "/api/v1/query?query=" + http::escape(query)};
    if (!proof->empty()) request.headers.push_back("Authorization: " + *proof);
    return request;
  }

  Result<std::string> authorization(const std::string& default_token_file) const {
    if (!config.token_secret_name.empty()) return "Bearer " + secret_token;
    if (!settings.username.empty()) {
      const auto password = kube::read_trimmed(settings.password_file, "password file");
      return password ? kube::basic_authorization(settings.username, *password) : password;
    }
    const std::string& file = settings.token_file.empty() ? default_token_file : settings.token_file;
    if (file.empty()) return "";
    const auto token = kube::read_trimmed(file, "token file");
    return token ? "Bearer " + *token : token;
  }
};

Step secret_step(const std::shared_ptr<Prometheus>& server) {
  const UsageSourceConfig& config = server->config;
  return {
      .what = fmt::format("the Secret {}/{}", config.token_secret_namespace, config.token_secret_name),
      .request = [server, path = kube::namespaced_path(
                              "/api/v1", config.token_secret_namespace, "secrets",
                              config.token_secret_name)] { return server->connection.request("GET", path); },
      .on_rest = [server](Round&, Element secret) -> Result<> {
        if (!absl::Base64Unescape(std::string(text_of(secret["data"]["prometheusAuthToken"])), &server->secret_token) ||
            server->secret_token.empty()) {
          return failure("it has no key prometheusAuthToken");
        }
        absl::StripAsciiWhitespace(&server->secret_token);
        return {};
      }};
}

using OnSample = std::function<void(Round&, Element labels, std::optional<double> value)>;

Step query_step(const std::shared_ptr<Prometheus>& server, std::string_view what, std::string query,
                OnSample on_sample) {
  return {.what = fmt::format("{} from Prometheus", what),
          .request = [server, query = std::move(query)] { return server->request(query); },
          .on_item =
              [on_sample = std::move(on_sample)](Round& round, Element item) {
                double value = 0;
                const bool known =
                    absl::SimpleAtod(std::string(text_of(item["value"].at(1))), &value) && std::isfinite(value);
                on_sample(round, item["metric"], known ? std::optional(value) : std::nullopt);
              },
          .on_rest = [](Round&, Element answer) -> Result<> {
            if (text_of(answer["data"]["resultType"]) != "vector")
              return failure("the result is not an instant vector");
            return {};
          },
          .prometheus = true};
}

OnSample node_part(std::optional<double> Load::* part) {
  return [part](Round& round, Element labels, std::optional<double> value) {
    const auto [entry, is_new] = round.nodes.try_emplace(std::string(text_of(labels["instance"])));
    // Only a user's query can give a node several samples, and there is no telling which one is meant.
    entry->second.load.*part = is_new || part != &Load::score ? as_fraction(value) : std::nullopt;
  };
}

/// A result bears the time of the query, however old its data. So their age is asked for, by Prometheus's own clock.
Step age_step(const std::shared_ptr<Prometheus>& server, const std::string& timestamps) {
  return query_step(server, "the age of the samples", fmt::format("time() - min by (instance) ({})", timestamps),
                    [](Round& round, Element labels, std::optional<double> age) {
                      if (age)
                        round.node(text_of(labels["instance"])).at =
                            round.asked - from_seconds(std::clamp(*age, 0.0, 1e8));
                    });
}

std::string in_seconds(Duration span) {
  return fmt::format("{}s", std::chrono::ceil<std::chrono::seconds>(std::max<Duration>(span, 1s)).count());
}

Plan exporter_plan(const std::shared_ptr<Prometheus>& server) {
  const Duration window = server->config.window > 0s ? server->config.window : default_window;
  const auto averaged = [&](const std::string& expression) {
    return fmt::format("avg_over_time(({})[{}:{}])", expression, in_seconds(window),
                       in_seconds(std::min<Duration>(window / 4, 30s)));
  };
  const auto rate = [&](std::string_view series) {
    return fmt::format("irate({}[{}])", series, in_seconds(server->settings.rate_window));
  };
  // A pod's own cgroup where it is scraped, else the sum of its containers.
  const auto per_pod = [](const auto& measure, std::string_view metric) {
    return fmt::format(
        "max by (namespace, pod) ({}) or sum by (namespace, pod) (max by (namespace, pod, container) ({}))",
        measure(fmt::format(R"({}{{pod!="",container="",name=""}})", metric)),
        measure(fmt::format(R"({}{{pod!="",container!="",container!="POD"}})", metric)));
  };
  const std::string idle = R"(node_cpu_seconds_total{mode="idle"})";
  // Counters that stand still would read as no idle time, and so as full load.
  const std::string unless_frozen = fmt::format(" unless on (instance) (sum by (instance) ({}) == 0)",
                                                rate(R"(node_cpu_seconds_total{mode=~"idle|user"})"));
  // Jitter between scrapes can take an idle node a little below zero. A counter that jumps takes it far below.
  const std::string busy =
      fmt::format("clamp_min((1 - avg by (instance) ({})) > -0.1, 0){}", rate(idle), unless_frozen);
  const std::string used =
      "max by (instance) (1 - node_memory_MemAvailable_bytes / node_memory_MemTotal_bytes)" + unless_frozen;

  return {.node_steps = {query_step(server, "node CPU", averaged(busy), node_part(&Load::cpu)),
                         query_step(server, "node memory", averaged(used), node_part(&Load::memory)),
                         age_step(server, fmt::format("(timestamp({}) or timestamp(node_memory_MemAvailable_bytes)){}",
                                                      idle, unless_frozen))},
          .pod_steps = {query_step(server, "pod CPU", averaged(per_pod(rate, "container_cpu_usage_seconds_total")),
                                   [](Round& round, Element labels, std::optional<double> cores) {
                                     if (cores)
                                       round.pods.add(text_of(labels["namespace"]), text_of(labels["pod"]),
                                                      *cores * 1000, {});
                                   }),
                        query_step(server, "pod memory",
                                   per_pod([](std::string series) { return series; }, "container_memory_usage_bytes"),
                                   [](Round& round, Element labels, std::optional<double> bytes) {
                                     round.pods.add(text_of(labels["namespace"]), text_of(labels["pod"]), {}, bytes);
                                   })},
          // The oldest rate in the window reaches back by one more scrape.
          .window = window + server->settings.rate_window / 2,
          .fractions = true,
          .advice = "check that Prometheus scrapes node-exporter"};
}

Plan query_plan(const std::shared_ptr<Prometheus>& server) {
  const std::string& query = server->config.query;
  // The line break ends a comment.
  return {.node_steps = {query_step(server, "the policy's query", query, node_part(&Load::score)),
                         age_step(server, fmt::format("timestamp({}\n)", query))},
          .window = server->config.window,
          .advice = "the query must give each `instance` one value from 0 to 1"};
}

}  // namespace

Plan prometheus_plan(kube::Connection& connection, const UsageSettings& settings, const UsageSourceConfig& config) {
  const auto server = std::make_shared<Prometheus>(Prometheus{connection, settings, config});
  Plan plan = config.type == UsageSourceConfig::Type::prometheus ? exporter_plan(server) : query_plan(server);
  if (!config.token_secret_name.empty()) plan.node_steps.insert(plan.node_steps.begin(), secret_step(server));
  return plan;
}

}  // namespace trimtab::usage
