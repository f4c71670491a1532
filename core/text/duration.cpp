#include "core/text/duration.hpp"

#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <fmt/format.h>

namespace trimtab {

Result<Duration> parse_duration(std::string_view text) {
  // Go's own limit, which leaves room to add any duration to any date.
  constexpr absl::Duration longest = absl::Hours(292 * 365 * 24);
  absl::Duration span;
  const std::string ascii = absl::StrReplaceAll(std::string(text), {{"µ", "u"}, {"μ", "u"}});
  if (!absl::ParseDuration(ascii, &span)) {
    return failure(fmt::format(
        "\"{}\" is not a duration; write a number with a unit of ms, s, m or h, such as 90s or 1h30m", text));
  }
  if (absl::AbsDuration(span) > longest) return failure(fmt::format("\"{}\" is too long for a duration", text));
  return absl::ToChronoMicroseconds(span);
}

std::string format_duration(Duration span) {
  return span == Duration{} ? "0s" : absl::FormatDuration(absl::FromChrono(span));
}

}  // namespace trimtab
