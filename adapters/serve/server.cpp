#include "adapters/serve/server.hpp"

#include <condition_variable>
#include <list>
#include <mutex>
#include <system_error>

#include <fmt/core.h>
#include <httplib.h>

#include "adapters/http/threads.hpp"

namespace trimtab::serve {

namespace {

/// One client, with or without TLS, who may send only so much.
class ClientStream final : public httplib::Stream {
 public:
  ClientStream(socket_t socket, SSL_CTX* tls)
      : socket_(socket), bio_(BIO_new_socket(socket, BIO_NOCLOSE), BIO_free_all) {
    if (tls) bio_.reset(BIO_push(BIO_new_ssl(tls, /*client=*/0), bio_.release()));
  }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  ssize_t read(char* data, size_t size) override {
    const int count = allowance_ == 0 ? -1 : BIO_read(bio_.get(), data, static_cast<int>(std::min(size, allowance_)));
    if (count > 0) allowance_ -= static_cast<std::size_t>(count);
    return count;
  }
  ssize_t write(const char* data, size_t size) override {
    std::size_t written = 0;
    return BIO_write_ex(bio_.get(), data, size, &written) ? static_cast<ssize_t>(written) : -1;
  }
  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  socket_t socket() const override { return socket_; }

 private:
  socket_t socket_;
  std::unique_ptr<BIO, decltype(&BIO_free_all)> bio_;
  std::size_t allowance_ = Server::max_request_bytes;
};

/// Hands each connection over on the accepting thread.
struct NoQueue final : httplib::TaskQueue {
  void enqueue(std::function<void()> task) override { task(); }
  void shutdown() override {}
};

/// The library's own pool of threads can be filled by clients that say nothing, so connections are managed here.
class PageServer final : public serve::Server, private httplib::Server {
 public:
  PageServer(Pages pages, std::optional<TlsOptions> options, TlsContext tls)
      : pages_(std::move(pages)), options_(std::move(options)), tls_(std::move(tls)) {
    new_task_queue = [] { return new NoQueue; };
    set_tcp_nodelay(true);
    // The default also lets a second process share the port in silence.
    set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      const Page page = answer(request);
      response.status = page.status;
      response.set_content(page.body, page.content_type);
      return HandlerResponse::Handled;
    });
  }
  PageServer(const PageServer&) = delete;
  PageServer& operator=(const PageServer&) = delete;

  ~PageServer() override {
    if (!acceptor_.joinable()) return;
    // Unlike `stop`, this also works before the thread has begun to accept.
    ::shutdown(svr_sock_, SHUT_RDWR);
    acceptor_.join();
    std::unique_lock lock(mutex_);
    for (const socket_t socket : open_) ::shutdown(socket, SHUT_RDWR);
    closed_.wait(lock, [&] { return open_.empty(); });
  }

  Result<> start(const Address& address) {
    errno = EADDRNOTAVAIL;
    port_ = address.port == 0 ? bind_to_any_port(address.host) : address.port;
    if (port_ < 0 || (address.port != 0 && !bind_to_port(address.host, port_))) {
      return failure(fmt::format("cannot listen on {} port {}: {}", address.host, address.port,
                                 std::generic_category().message(errno)));
    }
    ::listen(svr_sock_, SOMAXCONN);
    acceptor_ = http::start_thread("serve", [this](const std::stop_token&) { listen_after_bind(); });
    return {};
  }

  int port() const override { return port_; }

 private:
  Page answer(const httplib::Request& request) const {
    if (request.method != "GET" && request.method != "HEAD") return {405, "only GET is served\n"};
    const auto page = pages_.find(request.path);
    return page == pages_.end() ? Page{404, "not found\n"} : page->second();
  }

  bool process_and_close_socket(socket_t socket) override {
    std::unique_lock lock(mutex_);
    if (open_.size() >= max_connections) {
      ::shutdown(open_.front(), SHUT_RDWR);
      closed_.wait(lock, [&] { return open_.size() < max_connections; });
    }
    open_.push_back(socket);
    std::thread([this, socket] {
      converse(socket);
      const std::scoped_lock closing(mutex_);
      open_.remove(socket);
      ::close(socket);
      closed_.notify_all();
    }).detach();
    return true;
  }

  void converse(socket_t socket) {
    ClientStream stream(socket, current_tls().get());
    bool closed = false;
    // Thousands of ranges would multiply the page.
    process_request(stream, /*close_connection=*/true, closed,
                    [](httplib::Request& request) { request.ranges.clear(); });
  }

  /// Certificate files are read for each connection, so that a rotation needs no restart.
  TlsContext current_tls() {
    const bool from_files = options_ && !options_->certificate_file.empty();
    const TlsContext fresh = from_files ? make_tls_context(*options_).value_or(nullptr) : nullptr;
    const std::scoped_lock lock(mutex_);
    if (fresh) tls_ = fresh;
    return tls_;
  }

  const Pages pages_;
  const std::optional<TlsOptions> options_;
  int port_ = 0;
  std::jthread acceptor_;

  std::mutex mutex_;
  std::condition_variable closed_;
  TlsContext tls_;
  /// Oldest first.
  std::list<socket_t> open_;
};

}  // namespace

Result<std::unique_ptr<Server>> start_server(const Address& address, Pages pages) {
  const Result<TlsContext> tls = address.tls ? make_tls_context(*address.tls) : TlsContext();
  if (!tls) return failure(tls.error());
  auto server = std::make_unique<PageServer>(std::move(pages), address.tls, *tls);
  if (const Result<> started = server->start(address); !started) return failure(started.error());
  return server;
}

}  // namespace trimtab::serve
