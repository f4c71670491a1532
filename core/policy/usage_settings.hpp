#pragma once

#include <string>

#include "core/base/time.hpp"

namespace trimtab {

/// How usage sources are read, besides what the policy says.
struct UsageSettings {
  Duration interval = 15s;
  /// The limit on each request.
  Duration timeout = 30s;

  // For Prometheus.
  /// The range of `irate`. It must span two scrapes.
  Duration rate_window = 2min;
  std::string ca_file;
  std::string token_file;
  std::string username;
  std::string password_file;
};

}  // namespace trimtab
