#pragma once

#include <atomic>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include <gtest/gtest.h>
#include <httplib.h>

#include "core/base/time.hpp"

namespace trimtab::test {

/// Whether `condition` comes true in time. The limit is generous: it only bounds a failing test.
inline bool eventually(const std::function<bool()>& condition, Duration limit = 30s) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(5ms);
  }
  return true;
}

/// A directory that is removed with its owner.
class Scratch {
 public:
  Scratch() {
    std::string name = testing::TempDir() + "trimtab-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string operator/(const std::string& name) const { return path_ / name; }

  /// Replaces the file in one step and returns its path. A script is made executable.
  std::string write(const std::string& name, const std::string& text) const {
    const auto file = path_ / name;
    const auto draft = path_ / "draft";
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(draft, std::ios::binary) << text;
    if (text.starts_with("#!")) std::filesystem::permissions(draft, std::filesystem::perms::owner_all);
    std::filesystem::rename(draft, file);
    return file;
  }

  std::string read(const std::string& name) const {
    std::stringstream text;
    text << std::ifstream(path_ / name).rdbuf();
    return text.str();
  }

  /// Writes NAME.crt and NAME.key, self-signed for the subject alternative names given.
  void certify(const std::string& name, const std::string& names) const {
    const std::string command =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=" + name +
        " -addext subjectAltName=" + names + " -keyout '" + *this / name + ".key' -out '" + *this / name +
        ".crt' 2>/dev/null";
    EXPECT_EQ(std::system(command.c_str()), 0);
  }

 private:
  std::filesystem::path path_;
};

/// An HTTP server on a free loopback port. Add routes, then start it.
class Loopback {
 public:
  explicit Loopback(std::unique_ptr<httplib::Server> server = std::make_unique<httplib::Server>())
      : server_(std::move(server)) {
    server_->set_keep_alive_timeout(1);
    server_->set_tcp_nodelay(true);
  }
  ~Loopback() {
    stopping_ = true;
    server_->stop();
  }

  httplib::Server* operator->() { return server_.get(); }
  /// For handlers that hold a request open.
  bool stopping() const { return stopping_; }

  /// Returns the URL.
  std::string start() {
    const int port = server_->bind_to_any_port("127.0.0.1");
    thread_ = std::jthread([this] { server_->listen_after_bind(); });
    EXPECT_TRUE(eventually([&] { return server_->is_running(); }));
    const bool tls = dynamic_cast<httplib::SSLServer*>(server_.get()) != nullptr;
    return (tls ? "https://127.0.0.1:" : "http://127.0.0.1:") + std::to_string(port);
  }

 private:
  std::unique_ptr<httplib::Server> server_;
  std::atomic<bool> stopping_ = false;
  std::jthread thread_;
};

}  // namespace trimtab::test
