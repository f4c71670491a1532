#include "tools/lab/system.hpp"

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <random>
#include <sstream>
#include <thread>

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/lab/json.hpp"

namespace trimtab::lab {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

[[noreturn]] void fail_to(const std::string& what) { throw Error("cannot " + what + ": " + std::strerror(errno)); }

Path find_program(const std::string& name) {
  if (name.contains('/')) {
    if (access(name.c_str(), X_OK) != 0) fail_to("run " + name);
    return name;
  }
  const std::string cache = variable("XDG_CACHE_HOME");
  const std::string installed = (cache.empty() ? variable("HOME") + "/.cache" : cache) + "/trimtab/bin";
  const Words directories = absl::StrSplit(installed + ":" + variable("PATH"), ':', absl::SkipEmpty());
  for (const Path directory : directories) {
    if (access((directory / name).c_str(), X_OK) == 0) return directory / name;
  }
  throw Error(name + " is not on PATH; tools/test installs it");
}

Words environment_with(const Words& changes) {
  Words all;
  for (char** entry = environ; *entry != nullptr; ++entry) all.emplace_back(*entry);
  for (const std::string& change : changes) {
    const std::string prefix = change.substr(0, change.find('=')) + "=";
    std::erase_if(all, [&](const std::string& entry) { return entry.starts_with(prefix); });
    if (change.contains('=')) all.push_back(change);
  }
  return all;
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Runs `prepare` in the child, where only async-signal-safe calls are allowed.
pid_t spawn(const Command& command, const Path& output, const Path& errors, const std::function<void()>& prepare) {
  const Path program = find_program(command.words.at(0));
  Words words = command.words;
  Words environment = environment_with(command.environment);
  const std::vector<char*> argv = pointers_to(words);
  const std::vector<char*> envp = pointers_to(environment);
  const pid_t pid = fork();
  if (pid < 0) fail_to("start " + program.string());
  if (pid > 0) return pid;

  setsid();  // Ctrl-C is for the parent alone.
  constexpr int appending = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open(output.c_str(), appending, 0600), STDOUT_FILENO);
  dup2(open(errors.c_str(), appending, 0600), STDERR_FILENO);
  prepare();
  execve(program.c_str(), argv.data(), envp.data());
  _exit(127);
}

template <class Address>
int bound_socket(int family, const Address& address) {
  const int descriptor = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return descriptor;
  close(descriptor);
  return -1;
}

Duration to_duration(timeval time) { return std::chrono::seconds(time.tv_sec) + Duration(time.tv_usec); }

}  // namespace

Time now() { return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now()); }

std::string timestamp(Time at) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromChrono(at), absl::UTCTimeZone());
}

bool eventually(const std::function<bool()>& condition, Duration limit) {
  const Time deadline = now() + limit;
  for (Duration pause = 5ms;; pause = std::min<Duration>(pause * 3 / 2, 200ms)) {
    try {
      if (condition()) return true;
    } catch (const Error&) {
      if (now() >= deadline) return false;
    }
    if (now() >= deadline) return false;
    std::this_thread::sleep_for(pause);
  }
}

void await(const std::string& what, const std::function<bool()>& condition, Duration limit) {
  // The last look lets the condition's own error out.
  if (!eventually(condition, limit) && !condition()) throw Error("timed out waiting for " + what);
}

std::string read_file(const Path& file) {
  std::ostringstream content;
  content << std::ifstream(file, std::ios::binary).rdbuf();
  return content.str();
}

int reserve_port() {
  // Below the ports that the kernel hands out. The claim is an abstract socket, which ends with this program.
  std::random_device random;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const auto port = static_cast<std::uint16_t>(std::uniform_int_distribution(12'000, 32'000)(random));
    sockaddr_un claim{.sun_family = AF_UNIX};
    fmt::format_to(claim.sun_path + 1, "trimtab-lab-port-{}", port);
    if (bound_socket(AF_UNIX, claim) < 0) continue;
    const int probe = bound_socket(
        AF_INET, sockaddr_in{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}});
    if (probe < 0) continue;
    close(probe);
    return port;
  }
  fail_to("find a free port");
}

Path built(const std::string& name) { return Path(TRIMTAB_BUILD_DIRECTORY) / name; }

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "trimtab-lab-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_to("create " + name);
  path_ = name;
  if (!variable("TRIMTAB_LAB_KEEP").empty()) {
    fmt::print(stderr, "lab: keeping {}\n", name);
    return;
  }
  // The janitor reads a pipe whose other end we and our children hold, so it wakes when the last of us has died.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to("create a pipe");
  janitor_ = spawn({.words = {"sh", "-c", R"(read -r _; rm -rf "$0")", name}}, "/dev/null", "/dev/null",
                   [&] { dup2(ends[0], STDIN_FILENO); });
  close(ends[0]);
  lifeline_ = ends[1];
  fcntl(lifeline_, F_SETFD, 0);
}

Scratch::~Scratch() {
  if (janitor_ == 0) return;
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  kill(janitor_, SIGKILL);
  waitpid(janitor_, nullptr, 0);
  close(lifeline_);
}

Path Scratch::write(const std::string& name, const std::string& content) const {
  Path file = path_ / name;
  const Path draft = file.string() + ".new";
  std::filesystem::create_directories(file.parent_path());
  if (!(std::ofstream(draft, std::ios::binary) << content << std::flush)) fail_to("write " + draft.string());
  std::filesystem::rename(draft, file);
  return file;
}

Process::Process(const Command& command, Path log, const Path& errors) : log_(std::move(log)) {
  const pid_t parent = getpid();
  pid_ = spawn(command, log_, errors.empty() ? log_ : errors, [parent] {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(127);
  });
}

Process::~Process() {
  if (status_) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) {
  if (!status_) kill(pid_, number);
}

std::optional<int> Process::wait(Duration limit) {
  if (status_) return status_;
  pollfd ended{.fd = static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)), .events = POLLIN};
  if (ended.fd < 0) fail_to("wait for a process");
  poll(&ended, 1, static_cast<int>(limit / 1ms));
  close(ended.fd);
  int status = 0;
  rusage usage{};
  if (wait4(pid_, &status, WNOHANG, &usage) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    final_cpu_time_ = to_duration(usage.ru_utime) + to_duration(usage.ru_stime);
  }
  return status_;
}

void Process::await(const std::string& what, const std::function<bool()>& condition, Duration limit) {
  bool held = false;
  const auto settled = [&] {
    const bool ended = !running();
    held = eventually(condition, 0s);
    return held || ended;
  };
  eventually(settled, limit);
  if (held) return;
  const std::string all = log();
  throw Error(fmt::format("{} while waiting for {}. The end of {}:\n{}",
                          status_ ? fmt::format("exit status {}", *status_) : "timed out", what,
                          log_.filename().string(), all.substr(all.size() - std::min<std::size_t>(all.size(), 4000))));
}

Duration Process::cpu_time() const {
  if (status_) return final_cpu_time_;
  clockid_t clock{};
  timespec spent{};
  if (clock_getcpuclockid(pid_, &clock) != 0 || clock_gettime(clock, &spent) != 0) fail_to("read a process's CPU time");
  return std::chrono::seconds(spent.tv_sec) + Duration(spent.tv_nsec / 1000);
}

std::size_t Process::peak_bytes() const {
  const std::string status = read_file(fmt::format("/proc/{}/status", pid_));
  const std::string_view key = "VmHWM:";
  const std::size_t at = status.find(key);
  if (status_ || at == std::string::npos) throw Error("the process has ended, so its memory is unknown");
  return std::stoul(status.substr(at + key.size())) * 1024;
}

Outcome run(const Command& command, Duration limit) {
  const Scratch files;
  const Time began = now();
  Process process(command, files.path() / "output", files.path() / "errors");
  const std::optional<int> status = process.wait(limit);
  const Duration took = now() - began;
  const std::string errors = read_file(files.path() / "errors");
  if (!status) throw Error(fmt::format("timed out waiting for {}\n{}", absl::StrJoin(command.words, " "), errors));
  return {
      .status = *status, .output = process.log(), .errors = errors, .wall_time = took, .cpu_time = process.cpu_time()};
}

}  // namespace trimtab::lab
