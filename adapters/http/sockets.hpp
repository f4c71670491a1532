#pragma once

#include <set>

#include <curl/curl.h>

#include "core/base/time.hpp"

namespace trimtab::http {

/// The sockets of one client. When a request times out on a shared connection libcurl keeps the connection, and
/// would send the retry down the same dead pipe, so we have to end it ourselves.
class Sockets {
 public:
  void track(CURL* easy);
  /// Shuts the connection that `easy` uses down, unless bytes have arrived on it within `quiet`.
  void drop_if_silent(CURL* easy, Duration quiet) const;

 private:
  static int on_open(void* self, curl_socket_t socket, curlsocktype purpose);
  static int on_close(void* self, curl_socket_t socket);

  std::set<curl_socket_t> open_;
};

}  // namespace trimtab::http
