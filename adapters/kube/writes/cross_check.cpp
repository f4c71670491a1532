#include "adapters/kube/writes/cross_check.hpp"

#include <fmt/format.h>

#include "adapters/http/url.hpp"
#include "adapters/kube/writes/documents.hpp"

namespace trimtab::kube {
namespace {

/// Asks by a list, since trimtab's own role may not `get` pods.
void compare_version(Connection& connection, const Freshness& stream, const std::string& collection,
                     const std::string& name, std::function<void(Result<>)> done) {
  if (stream.proven() || name.empty()) return done({});
  const auto judge = [&connection, name, seen = stream.seen.load(), done = std::move(done)](const http::Reply& reply) {
    if (!succeeded(reply)) return done(failure(fmt::format("cannot check {}: {}", name, connection.explain(reply))));
    const std::uint64_t stored = version_number(text_at(body_of(reply), "/items/0/metadata/resourceVersion"));
    if (stored != 0 && stored <= seen) return done({});
    done(failure(fmt::format("the API server's cache is behind: {} has changed since", name)));
  };
  connection.send("GET", collection + "?fieldSelector=" + http::escape("metadata.name=" + name), "", judge);
}

}  // namespace

void cross_check(Connection& connection, const Sources& sources, const Pod& pod, std::function<void(Result<>)> done) {
  compare_version(connection, *sources.pods, namespaced_path("/api/v1", pod.ns.str(), "pods"), pod.name,
                  [&connection, nodes = sources.nodes, node = pod.node, done = std::move(done)](Result<> checked) {
                    if (!checked) return done(std::move(checked));
                    compare_version(connection, *nodes, "/api/v1/nodes", node.str(), done);
                  });
}

}  // namespace trimtab::kube
