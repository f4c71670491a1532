#pragma once

#include <map>

#include <curl/curl.h>

namespace trimtab::http {

/// Drives the transfers that have a connection of their own. A list comes as one small TLS record an object, and
/// waking, polling and reading for each would cost more than decoding it. So these read ahead, at a steady beat.
class Bulk {
 public:
  Bulk();
  Bulk(const Bulk&) = delete;
  Bulk& operator=(const Bulk&) = delete;
  ~Bulk() { curl_multi_cleanup(multi_); }

  CURLM* multi() const { return multi_; }
  /// Call before `easy` is added to `multi`.
  static void prepare(CURL* easy);
  /// Reads what has piled up, and returns how many milliseconds may pass until the next time.
  int drain();

 private:
  struct Interest {
    CURL* easy;
    int events;
  };

  static int on_socket(CURL* easy, curl_socket_t socket, int events, void* self, void* unused);

  CURLM* multi_ = curl_multi_init();
  std::map<curl_socket_t, Interest> sockets_;
};

}  // namespace trimtab::http
