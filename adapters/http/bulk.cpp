#include "adapters/http/bulk.hpp"

#include <climits>

#include <openssl/ssl.h>

namespace trimtab::http {
namespace {

/// OpenSSL moves what is left of this buffer after each record, so a larger one is slower.
constexpr long read_ahead_bytes = 32L << 10;
constexpr int beat_milliseconds = 2;
/// Then the other transfers have a turn.
constexpr int most_reads_in_a_row = 256;

CURLcode read_ahead(CURL* /*easy*/, void* context, void* /*unused*/) {
  SSL_CTX_set_read_ahead(static_cast<SSL_CTX*>(context), 1);
  SSL_CTX_set_default_read_buffer_len(static_cast<SSL_CTX*>(context), read_ahead_bytes);
  // libcurl would have this buffer freed whenever it is empty.
  SSL_CTX_clear_mode(static_cast<SSL_CTX*>(context), SSL_MODE_RELEASE_BUFFERS);
  return CURLE_OK;
}

curl_off_t downloaded(CURL* easy) {
  curl_off_t bytes = 0;
  curl_easy_getinfo(easy, CURLINFO_SIZE_DOWNLOAD_T, &bytes);
  return bytes;
}

}  // namespace

Bulk::Bulk() {
  curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, &Bulk::on_socket);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
}

void Bulk::prepare(CURL* easy) {
  curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
  curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
  curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
  curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, read_ahead_bytes);
  curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, &read_ahead);
}

int Bulk::on_socket(CURL* easy, curl_socket_t socket, int events, void* self, void* /*unused*/) {
  auto& sockets = static_cast<Bulk*>(self)->sockets_;
  if (events == CURL_POLL_REMOVE) {
    sockets.erase(socket);
  } else {
    sockets[socket] = {easy, events};
  }
  return 0;
}

int Bulk::drain() {
  int running = 0;
  curl_multi_socket_action(multi_, CURL_SOCKET_TIMEOUT, 0, &running);
  bool more = false;
  for (const auto& [socket, interest] : std::map(sockets_)) {
    // libcurl knows nothing of the records that were read ahead, so it is told that the socket is readable. With no
    // event named, it looks for itself.
    const int event = interest.events == CURL_POLL_IN ? CURL_CSELECT_IN : 0;
    int reads = 0;
    for (curl_off_t before = -1; reads < most_reads_in_a_row && downloaded(interest.easy) != before; ++reads) {
      before = downloaded(interest.easy);
      curl_multi_socket_action(multi_, socket, event, &running);
    }
    more = more || reads == most_reads_in_a_row;
  }
  return running == 0 ? INT_MAX : more ? 0 : beat_milliseconds;
}

}  // namespace trimtab::http
