#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "adapters/serve/tls.hpp"

namespace trimtab::serve {

struct Page {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

/// By path. Each is called on a thread of its own.
using Pages = std::map<std::string, std::function<Page()>, std::less<>>;

struct Address {
  std::string host;
  /// Zero picks a free one.
  int port = 0;
  /// Unset: plain HTTP.
  std::optional<TlsOptions> tls;
};

/// Answers GET requests until it is destroyed. Slow clients cannot keep another from its answer: past
/// `max_connections`, the oldest is cut off.
class Server {
 public:
  static constexpr std::size_t max_connections = 32;
  static constexpr std::size_t max_request_bytes = 32768;

  virtual ~Server() = default;
  virtual int port() const = 0;
};

Result<std::unique_ptr<Server>> start_server(const Address& address, Pages pages);

}  // namespace trimtab::serve
