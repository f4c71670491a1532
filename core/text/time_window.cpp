#include "core/text/time_window.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "core/text/cron.hpp"
#include "core/text/duration.hpp"

namespace trimtab {

Result<TimeWindow> TimeWindow::parse(std::string_view schedule, Duration length) {
  auto cron = CronSchedule::parse(schedule);
  if (!cron) return failure(cron.error());
  if (length <= Duration{}) return failure("a time window needs a duration above 0");
  TimeWindow window;
  window.text_ = schedule;
  window.length_ = length;
  window.cron_ = std::make_shared<const CronSchedule>(*cron);
  return window;
}

Time TimeWindow::next_open(Time now) const { return cron_ ? std::max(now, cron_->next_after(now - length_)) : never; }

Result<std::vector<TimeWindow>> parse_windows(std::string_view text) {
  constexpr std::size_t most_windows = 32;
  const auto misshapen = [](std::string_view part) {
    return failure(fmt::format(
        "\"{}\" is not a time window; write a cron expression and a duration, such as \"0 22 * * * for 6h\"", part));
  };
  std::vector<TimeWindow> windows;
  for (const auto piece : absl::StrSplit(std::string(text), ';', absl::SkipWhitespace())) {
    if (windows.size() == most_windows) return failure(fmt::format("more than {} time windows", most_windows));
    const std::string part(absl::StripAsciiWhitespace(piece));
    constexpr std::string_view separator = " for ";
    const std::size_t at = part.rfind(separator);
    if (at == std::string::npos) return misshapen(part);
    const auto length = parse_duration(part.substr(part.find_first_not_of(' ', at + separator.size())));
    if (!length) return failure(length.error());
    auto window = TimeWindow::parse(part.substr(0, at), *length);
    if (!window) return failure(window.error());
    windows.push_back(std::move(*window));
  }
  if (windows.empty()) return misshapen(text);
  return windows;
}

Time next_open(std::span<const TimeWindow> windows, Time now) {
  Time earliest = windows.empty() ? now : never;
  for (const TimeWindow& window : windows) earliest = std::min(earliest, window.next_open(now));
  return earliest;
}

}  // namespace trimtab
