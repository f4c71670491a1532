#include "adapters/kube/writes/memory_map.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/format.h>

#include "adapters/kube/writes/documents.hpp"
#include "core/text/timestamp.hpp"

namespace trimtab::kube {
namespace {

constexpr int memory_version = 1;
/// A ConfigMap holds 1 MiB.
constexpr std::size_t max_list_bytes = 450'000;

/// The last of `entries` that fit.
template <class Entry, class Encode>
Json encode_newest(const std::vector<Entry>& entries, Encode encode) {
  Json::array_t kept;
  std::size_t bytes = 0;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    Json value = encode(*entry);
    bytes += serialise(value).size() + 1;
    if (bytes > max_list_bytes) break;
    kept.push_back(std::move(value));
  }
  std::ranges::reverse(kept);
  return kept;
}

Memory decode_memory(const Json& stored) {
  const auto time = [](const Json& value) { return parse_timestamp(value.get<std::string>()).value(); };
  const auto symbol = [](const Json& value) { return Symbol(value.get<std::string>()); };
  Memory memory;
  for (const Json& entry : stored.at("backoffs")) {
    memory.backoffs.push_back({Uid::parse(entry.at("workload").get<std::string>()), time(entry.at("until")),
                               entry.at("failures").get<std::int32_t>()});
  }
  for (const Json& entry : stored.at("removals")) {
    memory.removals.push_back(
        {time(entry.at("at")), symbol(entry.at("node")), symbol(entry.at("namespace")), symbol(entry.at("strategy"))});
  }
  return memory;
}

/// The answers that `inherit` waits for.
struct Inquiry {
  bool may_evict = false;
  bool may_get_nodes = false;
  bool may_patch_nodes = false;
  bool may_patch_pods = false;
  bool may_create_map = false;
  bool may_patch_map = false;
  int map_status = 0;
  Memory memory;
  Time server_time;
  std::string problem;
  int open = 0;

  Result<Inheritance> conclude(bool read_only) const {
    if (!problem.empty()) return failure(problem);
    if (!may_evict && !read_only) {
      return failure(
          "RBAC does not allow `create` on pods/eviction; grant it in trimtab's ClusterRole, or use --dry-run");
    }
    return Inheritance{{memory.backoffs, memory.removals, server_time},
                       {.patch_nodes = may_get_nodes && may_patch_nodes,
                        .patch_pods = may_patch_pods,
                        .store_memory = may_patch_map && (map_status == 200 || (map_status == 404 && may_create_map))}};
  }
};

}  // namespace

std::string MemoryMap::encode(const Memory& memory) const {
  std::vector backoffs = memory.backoffs;
  std::ranges::stable_sort(backoffs, {}, &Memory::Backoff::until);
  const Json stored{{"version", memory_version},
                    {"backoffs", encode_newest(backoffs,
                                               [](const Memory::Backoff& entry) {
                                                 return Json{{"workload", entry.workload.str()},
                                                             {"until", format_micro_timestamp(entry.until)},
                                                             {"failures", entry.failures}};
                                               })},
                    {"removals", encode_newest(memory.removals, [](const Memory::Removal& entry) {
                       return Json{{"at", format_micro_timestamp(entry.at)},
                                   {"node", entry.node.str()},
                                   {"namespace", entry.ns.str()},
                                   {"strategy", entry.strategy.str()}};
                     })}};
  return serialise({{"apiVersion", "v1"},
                    {"kind", "ConfigMap"},
                    {"metadata", {{"namespace", ns}, {"name", name}, {"labels", {{"trimtab.io/memory", "true"}}}}},
                    {"data", {{"memory.json", serialise(stored)}}}});
}

Result<Memory> MemoryMap::decode(const std::string& object) const {
  const Json data = value_at(parse_object(object), "/data", Json::object());
  if (data.empty()) return Memory{};  // Made by an installer, so that we need no right to create it.
  const auto reject = [&](std::string_view cause) {
    return failure(fmt::format("the ConfigMap {}/{} {}; delete it to start without the stored back-offs and limits", ns,
                               name, cause));
  };
  if (!data.contains("memory.json")) {
    return failure(
        fmt::format("the ConfigMap {}/{} holds someone else's data; give trimtab's memory another name", ns, name));
  }
  const Json stored = parse_object(text_at(data, "/memory.json"));
  if (const int version = value_at(stored, "/version", memory_version); version != memory_version) {
    return reject(fmt::format("has format {}, and this release reads format {}", version, memory_version));
  }
  try {
    return decode_memory(stored);
  } catch (const std::exception&) {
    return reject("is damaged");
  }
}

void inherit(Connection& connection, const MemoryMap& map, bool read_only,
             std::function<void(Result<Inheritance>)> deliver) {
  const std::array<std::pair<bool Inquiry::*, Json>, 6> questions{{
      {&Inquiry::may_evict, {{"verb", "create"}, {"resource", "pods"}, {"subresource", "eviction"}}},
      {&Inquiry::may_get_nodes, {{"verb", "get"}, {"resource", "nodes"}}},
      {&Inquiry::may_patch_nodes, {{"verb", "patch"}, {"resource", "nodes"}}},
      {&Inquiry::may_patch_pods, {{"verb", "patch"}, {"resource", "pods"}}},
      {&Inquiry::may_create_map, {{"verb", "create"}, {"resource", "configmaps"}, {"namespace", map.ns}}},
      {&Inquiry::may_patch_map,
       {{"verb", "patch"}, {"resource", "configmaps"}, {"namespace", map.ns}, {"name", map.name}}},
  }};
  const auto inquiry = std::make_shared<Inquiry>(Inquiry{.open = questions.size() + 1});
  const auto answered = [inquiry, read_only, deliver = std::move(deliver)] {
    if (--inquiry->open == 0) deliver(inquiry->conclude(read_only));
  };

  for (const auto& [answer, attributes] : questions) {
    const Json review{{"apiVersion", "authorization.k8s.io/v1"},
                      {"kind", "SelfSubjectAccessReview"},
                      {"spec", {{"resourceAttributes", attributes}}}};
    connection.send("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", serialise(review),
                    [&connection, inquiry, answered, allowed = answer](const http::Reply& reply) {
                      if (!succeeded(reply)) inquiry->problem = "cannot check our rights: " + connection.explain(reply);
                      const Json verdict = body_of(reply);
                      (*inquiry).*allowed = value_at(verdict, "/status/allowed", false);
                      // The server dates even a review, which it does not store.
                      inquiry->server_time =
                          parse_timestamp(text_at(verdict, "/metadata/managedFields/0/time")).value_or(Time{});
                      answered();
                    });
  }
  connection.send("GET", map.path(), "", [&connection, inquiry, answered, map](const http::Reply& reply) {
    inquiry->map_status = status_of(reply);
    if (succeeded(reply)) {
      const Result<Memory> memory = map.decode(reply->body);
      if (!memory) inquiry->problem = memory.error();
      inquiry->memory = memory.value_or(Memory{});
    } else if (inquiry->map_status != 403 && inquiry->map_status != 404) {
      inquiry->problem =
          fmt::format("cannot read the ConfigMap {}/{}: {}", map.ns, map.name, connection.explain(reply));
    }
    answered();
  });
}

}  // namespace trimtab::kube
