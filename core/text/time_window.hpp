#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.hpp"
#include "core/base/time.hpp"

namespace trimtab {

class CronSchedule;

/// Recurring stretches of time: each match of a cron expression opens the window for `length`.
class TimeWindow {
 public:
  static Result<TimeWindow> parse(std::string_view schedule, Duration length);

  /// `now` while the window is open, else when it next opens, or `never`.
  Time next_open(Time now) const;
  const std::string& schedule() const { return text_; }
  Duration length() const { return length_; }
  bool operator==(const TimeWindow& other) const { return text_ == other.text_ && length_ == other.length_; }

 private:
  std::string text_;
  Duration length_{};
  std::shared_ptr<const CronSchedule> cron_;
};

/// Reads the `trimtab.io/window` annotation: `<cron expression> for <duration>`, several joined by `;`.
Result<std::vector<TimeWindow>> parse_windows(std::string_view text);

/// The earliest time from `now` on at which one of the windows is open; `now` if there are none.
Time next_open(std::span<const TimeWindow> windows, Time now);

}  // namespace trimtab
