#include "adapters/kube/credentials/kubeconfig.hpp"

#include <map>
#include <set>
#include <stdexcept>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/yaml.h>

#include "adapters/http/url.hpp"

namespace trimtab::kube {
namespace {

namespace fs = std::filesystem;

/// Aliases can make a small file endless, so every walk that follows them has a budget of nodes.
constexpr int max_walked_nodes = 1000;

struct BadKubeconfig : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A place in a kubeconfig. Reading what is absent gives empty values; what is malformed throws, and never quotes
/// a value, since it may be a secret.
class Entry {
 public:
  Entry(const YAML::Node& node, fs::path file, std::string name, int line)
      : node_(node), file_(std::move(file)), name_(std::move(name)), line_(line) {}

  explicit operator bool() const { return !node_.IsNull(); }
  const fs::path& file() const { return file_; }

  [[noreturn]] void reject(std::string_view problem) const {
    throw BadKubeconfig(fmt::format("{}:{}: {} {}", file_.string(), line_, name_, problem));
  }

  Entry operator[](const std::string& key) const {
    for (const Entry& member : members()) {
      if (member.name_ == key) return member;
      if (absl::EqualsIgnoreCase(member.name_, key)) member.reject(fmt::format("must be spelled {}", key));
    }
    return {YAML::Node(), file_, key, line_};
  }

  /// A mapping's members, its own before those it merges in.
  std::vector<Entry> members() const {
    std::vector<Entry> all;
    std::vector<Entry> sources{*this};
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources.size() > max_walked_nodes) reject("merges too many mappings");
      const YAML::Node source = sources[i].node_;
      if (!source.IsNull() && !source.IsMap()) reject("must be a mapping of keys to values");
      std::set<std::string> seen;
      for (const auto& pair : source) {
        const Entry member(pair.second, file_, pair.first.Scalar(), pair.first.Mark().line + 1);
        if (!seen.insert(member.name_).second) member.reject("is given twice; remove one");
        if (member.name_ != "<<") {
          all.push_back(member);
        } else if (member.node_.IsSequence()) {
          for (const Entry& item : member.items()) sources.push_back(item);
        } else {
          sources.push_back(member);
        }
      }
    }
    return all;
  }
  const std::string& name() const { return name_; }

  std::vector<Entry> items() const {
    if (*this && !node_.IsSequence()) reject("must be a list");
    std::vector<Entry> all;
    for (const YAML::Node& item : node_) all.emplace_back(item, file_, "an item of " + name_, item.Mark().line + 1);
    return all;
  }

  std::string text() const {
    if (*this && !node_.IsScalar()) reject("must be a single value");
    return *this ? node_.Scalar() : "";
  }

  bool flag() const {
    bool value = false;
    if (*this && !YAML::convert<bool>::decode(node_, value)) reject("must be true or false");
    return value;
  }

  /// Relative to the file that names it.
  fs::path path() const { return text().empty() ? fs::path() : fs::absolute(file_).parent_path() / text(); }

  std::string pem() const {
    std::string decoded;
    if (!absl::Base64Unescape(text(), &decoded) || (!decoded.empty() && !decoded.contains("-----BEGIN"))) {
      reject("must be a PEM file encoded in base64");
    }
    return decoded;
  }

  nlohmann::json json(int& budget) const {
    if (--budget < 0) reject("is too large");
    if (node_.IsSequence() || node_.IsMap()) {
      auto all = node_.IsMap() ? nlohmann::json::object() : nlohmann::json::array();
      for (const Entry& part : node_.IsMap() ? members() : items()) {
        (node_.IsMap() ? all[part.name_] : all.emplace_back()) = part.json(budget);
      }
      return all;
    }
    const auto plain = nlohmann::json::parse(*this ? text() : "null", nullptr, false);
    return node_.Tag() == "!" || plain.is_discarded() ? nlohmann::json(text()) : plain;
  }

 private:
  YAML::Node node_;
  fs::path file_;
  std::string name_;
  int line_;
};

/// The clusters, users or contexts of all files, by name.
class Catalogue {
 public:
  explicit Catalogue(std::string kind) : kind_(std::move(kind)) {}

  void add(const Entry& root) {
    std::set<std::string> in_this_file;
    for (const Entry& item : root[kind_ + "s"].items()) {
      const std::string name = item["name"].text();
      if (!in_this_file.insert(name).second) item.reject(fmt::format("repeats the name {:?}; remove one", name));
      entries_.emplace(name, item[kind_]);
    }
  }

  const Entry& named_by(const Entry& reference) const {
    const auto found = entries_.find(reference.text());
    if (found == entries_.end()) {
      std::vector<std::string> names;
      for (const auto& [name, entry] : entries_) names.push_back(name);
      reference.reject(fmt::format("{:?} is not defined; the {}s are {}", reference.text(), kind_, names));
    }
    return found->second;
  }

 private:
  std::string kind_;
  std::map<std::string, Entry> entries_;
};

Entry load_kubeconfig(const fs::path& file) {
  const auto text = read_small_file(file, "kubeconfig");
  if (!text) throw BadKubeconfig(text.error());
  try {
    return {YAML::Load(*text), file, "the kubeconfig", 1};
  } catch (const YAML::Exception& error) {
    throw BadKubeconfig(fmt::format("{}:{}: the kubeconfig is not valid YAML: {}", file.string(), error.mark.line + 1,
                                    error.msg.substr(0, error.msg.find(':'))));
  }
}

/// Reads `key` or `key-data`.
void read_pem(const Entry& parent, const std::string& key, fs::path& file, std::string& data) {
  file = parent[key].path();
  data = parent[key + "-data"].pem();
  if (!file.empty() && !data.empty()) parent[key].reject(fmt::format("and {}-data are both set; remove one", key));
}

void read_cluster(const Entry& cluster, Access& access) {
  http::Endpoint& endpoint = access.endpoint;
  read_pem(cluster, "certificate-authority", access.ca_file, endpoint.ca);
  endpoint.tls_server_name = cluster["tls-server-name"].text();
  endpoint.insecure_skip_verify = cluster["insecure-skip-tls-verify"].flag();
  if (endpoint.insecure_skip_verify && (!endpoint.ca.empty() || !access.ca_file.empty())) {
    cluster["insecure-skip-tls-verify"].reject("contradicts the certificate authority; remove one");
  }

  endpoint.url = cluster["server"].text();
  if (endpoint.url.empty()) cluster.reject("has no server; add `server: https://host:port`");
  if (!endpoint.url.contains("://")) endpoint.url.insert(0, "https://");
  const auto server = http::parse_url(endpoint.url);
  if (!server) cluster["server"].reject("is " + server.error());
  if (server->scheme != "https" && server->scheme != "http") cluster["server"].reject("must begin with https://");
  access.server = server->origin();

  endpoint.proxy_url = cluster["proxy-url"].text();
  if (endpoint.proxy_url.empty()) return;
  const auto proxy = http::parse_url(endpoint.proxy_url);
  if (!proxy || (proxy->scheme != "http" && proxy->scheme != "https" && proxy->scheme != "socks5")) {
    cluster["proxy-url"].reject("must be a URL that begins with http://, https:// or socks5://");
  }
  // kubectl lets a SOCKS proxy resolve the server's name, which libcurl spells socks5h.
  if (proxy->scheme == "socks5") endpoint.proxy_url.insert(proxy->scheme.size(), "h");
}

std::string cluster_info(const Entry& cluster, const Access& access) {
  nlohmann::json info{{"server", access.endpoint.url}};
  for (const char* key : {"tls-server-name", "proxy-url"}) {
    if (cluster[key]) info[key] = cluster[key].text();
  }
  if (access.endpoint.insecure_skip_verify) info["insecure-skip-tls-verify"] = true;
  const std::string ca =
      access.ca_file.empty() ? access.endpoint.ca : read_small_file(access.ca_file, "CA").value_or("");
  if (!ca.empty()) info["certificate-authority-data"] = absl::Base64Escape(ca);
  for (const Entry& extension : cluster["extensions"].items()) {
    if (extension["name"].text() != "client.authentication.k8s.io/exec") continue;
    int budget = max_walked_nodes;
    info["config"] = extension["extension"].json(budget);
  }
  return info.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

ExecPlugin read_exec(const Entry& exec) {
  ExecPlugin plugin{.api_version = exec["apiVersion"].text(),
                    .command = exec["command"].text(),
                    .install_hint = exec["installHint"].text(),
                    .interactive_mode = exec["interactiveMode"].text()};
  if (plugin.api_version != "client.authentication.k8s.io/v1" &&
      plugin.api_version != "client.authentication.k8s.io/v1beta1") {
    exec["apiVersion"].reject("must be client.authentication.k8s.io/v1 or v1beta1; update the plugin and its entry");
  }
  if (plugin.command.empty()) exec.reject("has no command; name the credential plugin");
  if (plugin.command.contains('/')) plugin.command = exec["command"].path();
  for (const Entry& argument : exec["args"].items()) plugin.arguments.push_back(argument.text());
  for (const Entry& pair : exec["env"].items()) {
    plugin.environment.push_back(pair["name"].text() + "=" + pair["value"].text());
  }
  return plugin;
}

void read_impersonation(const Entry& user, std::vector<std::string>& headers) {
  if (!user["as"].text().empty()) headers.push_back("Impersonate-User: " + user["as"].text());
  if (!user["as-uid"].text().empty()) headers.push_back("Impersonate-Uid: " + user["as-uid"].text());
  for (const Entry& group : user["as-groups"].items()) headers.push_back("Impersonate-Group: " + group.text());
  for (const Entry& extra : user["as-user-extra"].members()) {
    for (const Entry& value : extra.items()) {
      headers.push_back(fmt::format("Impersonate-Extra-{}: {}", http::escape(extra.name()), value.text()));
    }
  }
}

void read_user(const Entry& user, const Entry& cluster, Access& access) {
  read_impersonation(user, access.headers);
  if (!access.server.starts_with("https:")) return;  // Like kubectl, send no credentials in the clear.

  read_pem(user, "client-certificate", access.certificate_file, access.endpoint.client_certificate);
  read_pem(user, "client-key", access.key_file, access.endpoint.client_key);
  const bool has_certificate = !access.certificate_file.empty() || !access.endpoint.client_certificate.empty();
  if (has_certificate && access.key_file.empty() && access.endpoint.client_key.empty()) {
    user.reject("has a client certificate but no key; add client-key or client-key-data");
  }

  std::string token = user["token"].text();
  if (const Entry provider = user["auth-provider"]) {
    if (provider["name"].text() != "oidc") provider.reject("is no longer supported by Kubernetes; use an exec plugin");
    token = provider["config"]["id-token"].text();
  }
  absl::StripAsciiWhitespace(&token);
  access.token_file = user["tokenFile"].path();
  if (!token.empty()) access.authorization = "Bearer " + token;
  if (!user["username"].text().empty()) {
    if (!token.empty()) user.reject("has both a token and a user name; remove one");
    access.authorization = basic_authorization(user["username"].text(), user["password"].text());
  }

  // Like kubectl, run no plugin if the file itself has credentials.
  if (!user["exec"] || has_certificate || !access.authorization.empty() || !access.token_file.empty()) return;
  access.exec = read_exec(user["exec"]);
  if (user["exec"]["provideClusterInfo"].flag()) access.exec->cluster_info = cluster_info(cluster, access);
}

}  // namespace

Result<Access> read_kubeconfigs(const std::vector<fs::path>& files, const std::string& context) try {
  Catalogue clusters("cluster");
  Catalogue users("user");
  Catalogue contexts("context");
  std::optional<Entry> choice;
  if (!context.empty()) choice.emplace(YAML::Node(context), files.front(), "the context", 1);
  for (const fs::path& file : files) {
    const Entry root = load_kubeconfig(file);
    for (Catalogue* catalogue : {&clusters, &users, &contexts}) catalogue->add(root);
    if (!choice && !root["current-context"].text().empty()) choice.emplace(root["current-context"]);
  }
  if (!choice) {
    return failure(
        fmt::format("{}: the kubeconfig has no current-context; choose one with `kubectl config use-context`",
                    files.front().string()));
  }

  const Entry& chosen = contexts.named_by(*choice);
  const Entry& cluster = clusters.named_by(chosen["cluster"]);
  Access access{.source = fmt::format("context {:?} of {}", choice->text(), chosen.file().string())};
  if (!chosen["namespace"].text().empty()) access.default_namespace = chosen["namespace"].text();
  read_cluster(cluster, access);
  if (!chosen["user"].text().empty()) read_user(users.named_by(chosen["user"]), cluster, access);
  return access;
} catch (const BadKubeconfig& error) {
  return failure(error.what());
}

}  // namespace trimtab::kube
