#pragma once

#include <csignal>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "core/base/time.hpp"

namespace trimtab::lab {

using Path = std::filesystem::path;
using Words = std::vector<std::string>;

/// Generous, since tests share their machine.
inline constexpr Duration patience = 60s;

Time now();
/// RFC 3339 with whole seconds, as in Kubernetes objects.
std::string timestamp(Time at = now());
/// Whether `condition` came true in time. One that throws lab::Error counts as false.
bool eventually(const std::function<bool()>& condition, Duration limit = patience);
/// Throws "timed out waiting for <what>" unless `condition` comes true in time.
void await(const std::string& what, const std::function<bool()>& condition, Duration limit = patience);

std::string read_file(const Path& file);
/// A loopback port that no other lab will be given while this program runs.
int reserve_port();
/// A program of this build, such as "trimtab".
Path built(const std::string& name);

/// A private temporary directory. It is removed however this program ends, unless TRIMTAB_LAB_KEEP is set.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const Path& path() const { return path_; }
  /// Creates or atomically replaces a file, with its parent directories.
  Path write(const std::string& name, const std::string& content) const;

 private:
  Path path_;
  pid_t janitor_ = 0;
  int lifeline_ = -1;
};

struct Command {
  /// A bare program name is looked up in the directory that the entry scripts install into, then on PATH.
  Words words;
  /// NAME=value sets a variable and NAME alone removes it.
  Words environment;
};

/// A child process. It is killed with this object, and when the thread that started it ends.
class Process {
 public:
  /// Both output streams are appended to `log`, unless `errors` names a file for the second.
  Process(const Command& command, Path log, const Path& errors = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  void signal(int number);
  /// The exit status, or 128 plus the signal that ended it. Empty if it still runs after `limit`.
  std::optional<int> wait(Duration limit = patience);
  bool running() { return !wait(0s); }
  std::string log() const { return read_file(log_); }
  /// Like lab::await, but gives up when the process ends, and quotes the end of its log.
  void await(const std::string& what, const std::function<bool()>& condition, Duration limit = patience);

  /// User and system time so far, or in all once it has ended.
  Duration cpu_time() const;
  /// Peak resident memory of a running process.
  std::size_t peak_bytes() const;

 private:
  Path log_;
  pid_t pid_ = 0;
  std::optional<int> status_;
  Duration final_cpu_time_{};
};

struct Outcome {
  int status = 0;
  std::string output;
  std::string errors;
  Duration wall_time{};
  Duration cpu_time{};
};

/// Runs a command to its end.
Outcome run(const Command& command, Duration limit = patience);

}  // namespace trimtab::lab
