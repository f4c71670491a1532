#include "adapters/http/sockets.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

namespace trimtab::http {
namespace {

long local_port(curl_socket_t socket) {
  sockaddr_in6 address{};  // The port has the same place in an IPv4 address.
  socklen_t size = sizeof address;
  return getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size) == 0 ? ntohs(address.sin6_port) : -1;
}

Duration since_last_byte(curl_socket_t socket) {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  return std::chrono::milliseconds(info.tcpi_last_data_recv);
}

}  // namespace

void Sockets::track(CURL* easy) {
  curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, &Sockets::on_open);
  curl_easy_setopt(easy, CURLOPT_SOCKOPTDATA, this);
  curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, &Sockets::on_close);
  curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, this);
}

void Sockets::drop_if_silent(CURL* easy, Duration quiet) const {
  long port = 0;
  curl_easy_getinfo(easy, CURLINFO_LOCAL_PORT, &port);
  for (const curl_socket_t socket : open_) {
    if (local_port(socket) == port && since_last_byte(socket) >= quiet) shutdown(socket, SHUT_RDWR);
  }
}

int Sockets::on_open(void* self, curl_socket_t socket, curlsocktype /*purpose*/) {
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  static_cast<Sockets*>(self)->open_.insert(socket);
  return CURL_SOCKOPT_OK;
}

int Sockets::on_close(void* self, curl_socket_t socket) {
  static_cast<Sockets*>(self)->open_.erase(socket);
  return close(socket);
}

}  // namespace trimtab::http
