#include "tools/lab/prometheus.hpp"

#include <fmt/format.h>

#include "adapters/http/url.hpp"

namespace trimtab::lab {
namespace {

Command prometheus_command(const Scratch& files, const std::string& url, const Document& config, const Words& flags) {
  const Json all = merged("global: {scrape_interval: 500ms, evaluation_interval: 500ms}", config);
  Words words{"prometheus", "--config.file=" + files.write("prometheus.yml", all.dump()).string(),
              "--storage.tsdb.path=" + (files.path() / "data").string(),
              "--web.listen-address=" + url.substr(url.rfind('/') + 1)};
  words.insert(words.end(), flags.begin(), flags.end());
  return {.words = words};
}

}  // namespace

Prometheus::Prometheus(const Document& config, const Words& flags)
    : api_({.url = fmt::format("http://127.0.0.1:{}", reserve_port())}),
      process_(prometheus_command(files_, url(), config, flags), files_.path() / "prometheus.log") {
  process_.await("Prometheus", [&] { return api_.send("GET", "/-/ready").ok(); });
}

Json Prometheus::query(const std::string& expression) const {
  return api_.get("/api/v1/query?query=" + http::escape(expression))["data"]["result"];
}

Json scraping(const std::string& job, int port, const std::string& scheme) {
  return Document(fmt::format(R"(
    scrape_configs:
    - job_name: "{}"
      scheme: {}
      tls_config: {{insecure_skip_verify: true}}
      static_configs: [{{targets: ["127.0.0.1:{}"]}}])",
                              job, scheme, port))
      .value;
}

}  // namespace trimtab::lab
