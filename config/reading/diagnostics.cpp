#include "config/reading/diagnostics.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/text/printable.hpp"

namespace trimtab::config {
namespace {

constexpr std::size_t most_per_severity = 100;

std::string shortened(std::string_view text) {
  constexpr std::size_t longest = 600;
  return text.size() <= longest ? std::string(text) : std::string(text.substr(0, longest)) + "...";
}

}  // namespace

void Diagnostics::error(int line, std::string_view key, std::string_view message) {
  if (++errors_ <= most_per_severity) add(line, "error", key, message);
}

void Diagnostics::warn(int line, std::string_view key, std::string_view message) {
  if (++warnings_ <= most_per_severity) add(line, "warning", key, message);
}

void Diagnostics::add(int line, std::string_view severity, std::string_view key, std::string_view message) {
  std::string text = line > 0 ? fmt::format("{}:{}", file_, line) : file_;
  if (!text.empty()) text += fmt::format(": {}: ", severity);
  if (!key.empty()) text += shortened(key) + ": ";
  text = printable(text + shortened(message));
  if (std::ranges::find(entries_, text, &Entry::text) == entries_.end()) entries_.push_back({line, std::move(text)});
}

std::vector<std::string> Diagnostics::lines() const {
  std::vector<Entry> sorted = entries_;
  std::ranges::stable_sort(sorted, {}, &Entry::line);
  std::vector<std::string> result;
  result.reserve(sorted.size() + 1);
  for (Entry& entry : sorted) result.push_back(std::move(entry.text));
  if (std::max(errors_, warnings_) > most_per_severity) {
    result.push_back(fmt::format("{}: {} errors and {} warnings in all", printable(file_), errors_, warnings_));
  }
  return result;
}

std::string Diagnostics::report() const { return fmt::to_string(fmt::join(lines(), "\n")); }

}  // namespace trimtab::config
