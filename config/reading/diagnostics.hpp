#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trimtab::config {

/// Collects all the problems of one file, so that the user can mend them in one go.
class Diagnostics {
 public:
  explicit Diagnostics(std::string_view file) : file_(file) {}

  /// `line` is 0 and `key` empty where they do not apply.
  void error(int line, std::string_view key, std::string_view message);
  void warn(int line, std::string_view key, std::string_view message);

  bool failed() const { return errors_ > 0; }
  /// `file:line: severity: key: message`, in the file's order and safe to print.
  std::vector<std::string> lines() const;
  /// The lines, joined.
  std::string report() const;

 private:
  struct Entry {
    int line;
    std::string text;
  };

  void add(int line, std::string_view severity, std::string_view key, std::string_view message);

  std::string file_;
  std::vector<Entry> entries_;
  std::size_t errors_ = 0;
  std::size_t warnings_ = 0;
};

}  // namespace trimtab::config
