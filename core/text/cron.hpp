#pragma once

#include <cstdint>
#include <string_view>

#include <absl/time/time.h>

#include "core/base/result.hpp"
#include "core/base/time.hpp"

namespace trimtab {

/// A cron expression in the syntax of robfig/cron v3, which Kubernetes' CronJobs and Volcano use.
class CronSchedule {
 public:
  /// Five fields, a descriptor such as `@daily`, or `@every <duration>`; after an optional `CRON_TZ=<zone>` or
  /// `TZ=<zone>`, without which the time is local. An expression that never matches is an error.
  static Result<CronSchedule> parse(std::string_view text);

  /// The first match later than `time`. `@every` counts from the Unix epoch, so a restart does not shift it.
  Time next_after(Time time) const;

 private:
  Result<> parse_fields(std::string_view text);
  bool matches_day(absl::CivilDay day) const;

  absl::TimeZone zone_;
  Duration every_{};
  /// Bit n is set if the value n matches.
  std::uint64_t minutes_ = 0;
  std::uint64_t hours_ = 0;
  std::uint64_t days_ = 0;
  std::uint64_t months_ = 0;
  std::uint64_t weekdays_ = 0;
};

}  // namespace trimtab
