#include "tools/lab/api.hpp"

#include <future>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include "adapters/http/client.hpp"

namespace trimtab::lab {
namespace {

/// Keeps one watch open on a client of its own, so that its observer may make requests.
class Watcher {
 public:
  Watcher(http::Request request, Api::Observer observer)
      : request_(std::move(request)), observer_(std::move(observer)) {
    request_.path += request_.path.contains('?') ? "&" : "?";
    request_.deadline = 0s;
    client_.post([this] { open(); });
  }

 private:
  void open() {
    http::Request request = request_;
    // Without a version the server waits for its cache to catch up with etcd, which a quiet collection never does.
    request.path += "watch=1&resourceVersion=" + (version_.empty() ? "0" : version_);
    pending_.clear();
    client_.stream(std::move(request),
                   {.on_data = [this](std::string_view bytes) { take(bytes); },
                    .on_end = [this](const http::Reply&) { client_.after(200ms, [this] { open(); }); }});
  }

  void take(std::string_view bytes) {
    for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos; bytes.remove_prefix(end + 1)) {
      const Json event = Json::parse(std::exchange(pending_, {}).append(bytes.substr(0, end)), nullptr, false);
      const std::string type = text(event, "/type");
      // An error carries no version, which starts the next watch over.
      version_ = text(event, "/object/metadata/resourceVersion");
      if (type != "ERROR" && !type.empty()) observer_(type, event["object"]);
    }
    pending_ += bytes;
  }

  http::Request request_;
  Api::Observer observer_;
  std::string version_;
  std::string pending_;
  http::Client client_;
};

Json granted(const Api& api, const std::string& method, const std::string& path, const Document& body) {
  const Reply reply = api.send(method, path, body);
  if (!reply.ok()) throw Error(fmt::format("{} {}: {} {}", method, path, reply.status, reply.body));
  return Json::parse(reply.body);
}

}  // namespace

struct Api::State {
  http::Request request(const std::string& path, const std::string& accept) const {
    http::Request made{.endpoint = route, .path = path, .deadline = 10min, .max_reply_bytes = std::size_t{4} << 30};
    made.headers = {"Accept: " + accept};
    if (!endpoint.token.empty()) made.headers.push_back("Authorization: Bearer " + endpoint.token);
    return made;
  }

  Endpoint endpoint;
  std::shared_ptr<const http::Endpoint> route;
  http::Client client;
  std::mutex mutex;
  /// Entries of the server's discovery documents, by API path and kind.
  std::map<std::pair<std::string, std::string>, Json> resources;
};

Api::Api(Endpoint endpoint) : state_(std::make_unique<State>()) {
  state_->route = std::make_shared<http::Endpoint>(http::Endpoint{
      .url = endpoint.url, .ca = endpoint.authority, .insecure_skip_verify = endpoint.authority.empty()});
  state_->endpoint = std::move(endpoint);
}

Api::~Api() = default;

const Endpoint& Api::endpoint() const { return state_->endpoint; }

Reply Api::send(const std::string& method, const std::string& path, const Document& body,
                const std::string& accept) const {
  http::Request request = state_->request(path, accept);
  request.method = method;
  if (!body.value.is_null()) {
    request.body = body.value.dump();
    request.headers.push_back(fmt::format("Content-Type: application/{}json", method == "PATCH" ? "merge-patch+" : ""));
  }
  http::Reply reply = state_->client.fetch(std::move(request));
  if (!reply) return {.body = reply.error()};
  return {.status = reply->status, .body = std::move(reply->body)};
}

Json Api::get(const std::string& path) const { return granted(*this, "GET", path, {}); }
Json Api::post(const std::string& path, const Document& body) const { return granted(*this, "POST", path, body); }
Json Api::patch(const std::string& path, const Document& body) const { return granted(*this, "PATCH", path, body); }
Json Api::remove(const std::string& path, const Document& options) const {
  return granted(*this, "DELETE", path, options);
}

std::size_t Api::download(const std::string& path, const std::string& accept) const {
  http::Request request = state_->request(path, accept);
  request.dedicated = true;
  std::size_t size = 0;
  const auto ended = std::make_shared<std::promise<http::Reply>>();
  state_->client.stream(std::move(request),
                        {.on_data = [&](std::string_view bytes) { size += bytes.size(); },
                         .on_end = [ended](http::Reply reply) { ended->set_value(std::move(reply)); }});
  const http::Reply reply = ended->get_future().get();
  if (!reply || !reply->ok()) throw Error(fmt::format("GET {}: {}", path, reply ? reply->body : reply.error()));
  return size;
}

Json Api::create(const Document& object) const {
  const std::string version = text(object.value, "/apiVersion");
  const std::string kind = text(object.value, "/kind");
  std::string path = (version.contains('/') ? "/apis/" : "/api/") + version;
  {
    const std::scoped_lock lock(state_->mutex);
    Json& resource = state_->resources[{path, kind}];
    if (resource.is_null()) {
      for (const Json discovery = get(path); const Json& entry : field(discovery, "/resources")) {
        if (entry["kind"] == kind && !text(entry, "/name").contains('/')) resource = entry;
      }
    }
    if (resource.is_null()) throw Error(fmt::format("the server has no kind '{}' in '{}'", kind, version));
    const std::string space = text(object.value, "/metadata/namespace");
    if (resource["namespaced"] == true) path += "/namespaces/" + (space.empty() ? "default" : space);
    path += "/" + text(resource, "/name");
  }
  // A misspelt field in a test would otherwise vanish.
  return post(path + "?fieldValidation=Strict", object);
}

Api::Watch Api::watch(const std::string& collection, Observer observer) const {
  return std::make_shared<Watcher>(state_->request(collection, "application/json"), std::move(observer));
}

}  // namespace trimtab::lab
