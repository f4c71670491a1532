#include "adapters/kube/credentials/exec_plugin.hpp"

#include <array>
#include <csignal>
#include <cstring>
#include <map>

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/text/timestamp.hpp"

namespace trimtab::kube {
namespace {

/// Long enough to log in with a browser.
constexpr auto plugin_deadline = 5min;
constexpr auto unattended_plugin_deadline = 1min;
constexpr std::size_t max_plugin_output = 1 << 20;

std::vector<std::string> plugin_environment(const ExecPlugin& plugin, bool interactive) {
  nlohmann::json info{{"apiVersion", plugin.api_version}, {"kind", "ExecCredential"}};
  info["spec"]["interactive"] = interactive;
  if (!plugin.cluster_info.empty()) info["spec"]["cluster"] = nlohmann::json::parse(plugin.cluster_info);

  std::map<std::string, std::string> by_name;
  const auto set = [&](const std::string& pair) { by_name[pair.substr(0, pair.find('='))] = pair; };
  for (char** pair = environ; *pair != nullptr; ++pair) set(*pair);
  for (const std::string& pair : plugin.environment) set(pair);
  set("KUBERNETES_EXEC_INFO=" + info.dump());
  std::vector<std::string> all;
  all.reserve(by_name.size());
  for (auto& [name, pair] : by_name) all.push_back(std::move(pair));
  return all;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

Result<pid_t> spawn_plugin(const ExecPlugin& plugin, bool interactive, int output) {
  std::vector<std::string> arguments = plugin.arguments;
  arguments.insert(arguments.begin(), plugin.command);
  std::vector<std::string> environment = plugin_environment(plugin, interactive);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (!interactive) posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int error = posix_spawnp(&child, plugin.command.c_str(), &files, &attributes, pointers_to(arguments).data(),
                                 pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error == 0) return child;
  return failure(
      fmt::format("cannot be started: {}; {}", std::strerror(error),
                  plugin.install_hint.empty() ? "install it or correct the kubeconfig" : plugin.install_hint));
}

/// Collects the child's output until it exits, which a helper that it leaves running must not delay.
Result<std::string> await_plugin(pid_t child, int output, std::chrono::minutes limit, const std::stop_token& stop) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  std::string text;
  std::array<char, 4096> block{};
  pollfd readable{.fd = output, .events = POLLIN};
  int status = 0;
  bool exited = false;
  while (!stop.stop_requested() && std::chrono::steady_clock::now() < deadline && text.size() <= max_plugin_output) {
    if (poll(&readable, 1, exited ? 0 : 10) > 0) {
      const ssize_t count = read(output, block.data(), block.size());
      if (count > 0) text.append(block.data(), static_cast<std::size_t>(count));
      if (count == 0) readable.fd = -1;
    } else if (!exited) {
      exited = waitpid(child, &status, WNOHANG) != 0;
    } else if (status == 0) {
      return text;
    } else {
      return failure(fmt::format("{}; run it by hand to see why, and log in again if it asks",
                                 WIFEXITED(status) ? fmt::format("exited with status {}", WEXITSTATUS(status))
                                                   : fmt::format("was ended by signal {}", WTERMSIG(status))));
    }
  }
  if (!exited) {
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
  }
  return failure(text.size() > max_plugin_output
                     ? "printed more than 1 MiB; it must print one ExecCredential"
                     : fmt::format("did not finish within {} min; run it by hand to see why", limit.count()));
}

Result<ExecCredential> parse_credential(const std::string& text, const std::string& api_version) {
  const auto document = nlohmann::json::parse(text, nullptr, false);
  const auto field = [&](const char* pointer) {
    const nlohmann::json::json_pointer at(pointer);
    return document.contains(at) && document[at].is_string() ? document[at].get<std::string>() : "";
  };
  if (field("/kind") != "ExecCredential")
    return failure("did not print an ExecCredential in JSON; check its arguments");
  if (field("/apiVersion") != api_version) {
    return failure(fmt::format("does not speak {}; update the plugin or the kubeconfig's apiVersion", api_version));
  }
  ExecCredential credential{field("/status/token"), field("/status/clientCertificateData"),
                            field("/status/clientKeyData")};
  if (credential.certificate.empty() != credential.key.empty() ||
      (credential.token.empty() && credential.key.empty())) {
    return failure("gave neither a token nor a certificate with its key; log in again");
  }
  if (const std::string expiry = field("/status/expirationTimestamp"); !expiry.empty()) {
    const Result<Time> at = parse_timestamp(expiry);
    if (!at) return failure("gave an expirationTimestamp that is not RFC 3339; update the plugin");
    credential.expiry = *at;
  }
  return credential;
}

Result<ExecCredential> obtain_credential(const ExecPlugin& plugin, bool may_prompt, const std::stop_token& stop) {
  const bool interactive = may_prompt && plugin.interactive_mode != "Never" && isatty(STDIN_FILENO) != 0;
  if (plugin.interactive_mode == "Always" && !interactive) {
    return failure("needs a terminal (interactiveMode: Always); use credentials that need no prompt");
  }
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return failure(fmt::format("cannot be started: {}", std::strerror(errno)));
  const absl::Cleanup close_output = [&] { close(ends[0]); };
  const auto child = spawn_plugin(plugin, interactive, ends[1]);
  close(ends[1]);
  if (!child) return failure(child.error());
  const auto text = await_plugin(*child, ends[0], interactive ? plugin_deadline : unattended_plugin_deadline, stop);
  if (!text) return failure(text.error());
  return parse_credential(*text, plugin.api_version);
}

}  // namespace

Result<ExecCredential> run_exec_plugin(const ExecPlugin& plugin, bool may_prompt, const std::stop_token& stop) {
  auto credential = obtain_credential(plugin, may_prompt, stop);
  if (!credential) return failure(fmt::format("the credential plugin {} {}", plugin.command, credential.error()));
  return credential;
}

}  // namespace trimtab::kube
