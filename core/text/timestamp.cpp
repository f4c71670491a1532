#include "core/text/timestamp.hpp"

#include <absl/time/time.h>

namespace trimtab {
namespace {

std::string format_in_utc(const char* format, Time at) {
  return absl::FormatTime(format, absl::FromUnixMicros(at.time_since_epoch().count()), absl::UTCTimeZone());
}

}  // namespace

Result<Time> parse_timestamp(std::string_view text) {
  absl::Time at;
  // Abseil would also take "infinite-future" and years of any length.
  const bool plausible = text.size() >= 20 && text.size() <= 64 && text[4] == '-' && !text.contains('\0');
  if (!plausible || !absl::ParseTime(absl::RFC3339_full, {text.data(), text.size()}, &at, nullptr)) {
    return failure("not a time such as 2030-01-01T00:00:00Z");
  }
  return Time(Duration(absl::ToUnixMicros(at)));
}

std::string format_timestamp(Time at) { return format_in_utc("%E4Y-%m-%dT%H:%M:%SZ", at); }

std::string format_micro_timestamp(Time at) { return format_in_utc("%E4Y-%m-%dT%H:%M:%E6SZ", at); }

}  // namespace trimtab
