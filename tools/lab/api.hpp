#pragma once

#include <functional>
#include <memory>
#include <string>

#include "tools/lab/json.hpp"

namespace trimtab::lab {

struct Reply {
  /// 0 if no answer came; the body then says why.
  int status = 0;
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
};

struct Endpoint {
  /// Such as "https://127.0.0.1:6443".
  std::string url;
  /// PEM. Without it the server's certificate is not checked, as for an agent's self-signed one.
  std::string authority;
  std::string token;
};

/// A blocking client for a JSON API on loopback. Safe to share between threads.
class Api {
 public:
  explicit Api(Endpoint endpoint);
  ~Api();

  const Endpoint& endpoint() const;

  /// Never throws. A PATCH is a JSON merge patch.
  Reply send(const std::string& method, const std::string& path, const Document& body = {},
             const std::string& accept = "application/json") const;

  /// These throw unless the server grants the request.
  Json get(const std::string& path) const;
  Json post(const std::string& path, const Document& body) const;
  Json patch(const std::string& path, const Document& body) const;
  Json remove(const std::string& path, const Document& options = {}) const;

  /// Reads a body of any size on a connection of its own, drops it, and returns its size.
  std::size_t download(const std::string& path, const std::string& accept) const;

  /// Creates any Kubernetes object by its apiVersion and kind, in "default" unless it names a namespace.
  Json create(const Document& object) const;

  /// Ends a watch when dropped.
  using Watch = std::shared_ptr<void>;
  using Observer = std::function<void(const std::string& type, const Json& object)>;
  /// Reports each object of a collection as ADDED and then its changes, on a thread of the watch's own.
  /// After a broken connection it resumes, or else starts over.
  [[nodiscard]] Watch watch(const std::string& collection, Observer observer) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace trimtab::lab
