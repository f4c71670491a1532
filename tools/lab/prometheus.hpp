#pragma once

#include <string>

#include "tools/lab/api.hpp"
#include "tools/lab/system.hpp"

namespace trimtab::lab {

/// A real Prometheus that scrapes twice a second. It is ready once the constructor returns.
class Prometheus {
 public:
  /// `config` is merged into prometheus.yml, such as "scrape_configs: [...]".
  explicit Prometheus(const Document& config, const Words& flags = {});

  const std::string& url() const { return api_.endpoint().url; }
  /// The `result` of an instant query.
  Json query(const std::string& expression) const;
  Process& process() { return process_; }

 private:
  Scratch files_;
  Api api_;
  Process process_;
};

/// A configuration that scrapes /metrics of one loopback port as the given job, trusting any certificate.
Json scraping(const std::string& job, int port, const std::string& scheme = "https");

}  // namespace trimtab::lab
