#include "tools/lab/proxy.hpp"

#include <array>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace trimtab::lab {
namespace {

constexpr int proxy_tick_ms = 20;

/// A socket on which `attach`, which is bind or connect, has succeeded. Else -1.
int loopback_socket(int port, int (*attach)(int, const sockaddr*, socklen_t)) {
  const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
  if (attach(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return descriptor;
  close(descriptor);
  return -1;
}

}  // namespace

Proxy::Proxy(const ControlPlane& plane) : plane_(plane), listener_(loopback_socket(port_, ::bind)) {
  if (listen(listener_, SOMAXCONN) != 0) throw Error("the proxy cannot listen");
  set_token(plane.agent_token());
  kubeconfig_ = plane.files().write(fmt::format("proxy-{}/kubeconfig", port_),
                                    fmt::format(R"(
current-context: lab
contexts: [{{name: lab, context: {{cluster: lab, user: lab}}}}]
clusters: [{{name: lab, cluster: {{server: "https://127.0.0.1:{}", certificate-authority-data: {}}}}}]
users: [{{name: lab, user: {{tokenFile: token}}}}]
)",
                                                port_, absl::Base64Escape(plane.api().endpoint().authority)));
  acceptor_ = std::jthread([this](const std::stop_token& stop) { accept_all(stop); });
}

Proxy::~Proxy() {
  acceptor_ = {};
  close(listener_);
}

void Proxy::set_token(const std::string& token) const {
  plane_.files().write(fmt::format("proxy-{}/token", port_), token);
}

void Proxy::disconnect() {
  refusing_ = true;
  closed_below_ = opened_.load();
}

void Proxy::accept_all(const std::stop_token& stop) {
  std::list<std::jthread> relays;
  while (!stop.stop_requested()) {
    pollfd waiting{.fd = listener_, .events = POLLIN};
    if (poll(&waiting, 1, proxy_tick_ms) <= 0) continue;
    const int client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    if (client >= 0) relays.emplace_back([this, client, number = opened_++, stop] { relay(client, number, stop); });
  }
}

void Proxy::relay(int client, int number, const std::stop_token& stop) {
  const std::string& url = plane_.api().endpoint().url;
  const int server = refusing_ ? -1 : loopback_socket(std::stoi(url.substr(url.rfind(':') + 1)), ::connect);
  ++open_;
  const absl::Cleanup hang_up = [&] {
    --open_;
    close(client);
    if (server >= 0) close(server);
  };
  std::array<char, 16384> block{};
  std::size_t answered = 0;
  bool asked = false;
  while (server >= 0 && !stop.stop_requested()) {
    std::array<pollfd, 2> ends{{{.fd = client, .events = POLLIN}, {.fd = server, .events = POLLIN}}};
    poll(ends.data(), ends.size(), proxy_tick_ms);
    if (number < closed_below_) return;
    for (const pollfd& end : ends) {
      if (end.revents == 0) continue;
      const ssize_t count = read(end.fd, block.data(), block.size());
      if (count <= 0) return;
      if (number < silent_below_) continue;
      const auto size = static_cast<std::size_t>(count);
      if (end.fd == server) answered += size;
      // HTTP/2's own acknowledgements are shorter than any request or answer.
      if (number < lossy_below_ && size > 100) {
        if (end.fd == server && asked) return;
        asked |= end.fd == client;
      }
      if (std::size_t limit = cut_after_;
          limit != 0 && answered > limit && cut_after_.compare_exchange_strong(limit, 0))
        return;
      if (send(end.fd == server ? client : server, block.data(), size, MSG_NOSIGNAL) != count) return;
    }
  }
}

}  // namespace trimtab::lab
