#include "core/text/cron.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "core/text/duration.hpp"

namespace trimtab {
namespace {

struct CronField {
  std::string_view name;
  int lowest;
  int highest;
  /// The values' names from `lowest` on, three letters each.
  std::string_view names;
};

constexpr std::array<CronField, 5> cron_fields{{{"minute", 0, 59, ""},
                                                {"hour", 0, 23, ""},
                                                {"day", 1, 31, ""},
                                                {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
                                                {"weekday", 0, 6, "sunmontuewedthufrisat"}}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> cron_descriptors{{{"@hourly", "0 * * * *"},
                                                                                         {"@daily", "0 0 * * *"},
                                                                                         {"@midnight", "0 0 * * *"},
                                                                                         {"@weekly", "0 0 * * 0"},
                                                                                         {"@monthly", "0 0 1 * *"},
                                                                                         {"@yearly", "0 0 1 1 *"},
                                                                                         {"@annually", "0 0 1 1 *"}}};

/// Set in a field that was written as `*` or `?`.
constexpr int unrestricted_bit = 63;

bool has_bit(std::uint64_t bits, int value) { return ((bits >> value) & 1U) != 0; }

std::optional<int> cron_value(const std::string& text, const CronField& field) {
  int value = 0;
  if (const std::size_t at = field.names.find(text); text.size() == 3 && at != std::string_view::npos && at % 3 == 0) {
    return field.lowest + static_cast<int>(at / 3);
  }
  if (!absl::SimpleAtoi(text, &value) || value < field.lowest || value > field.highest) return std::nullopt;
  return value;
}

/// One of `*`, `N` and `N-M`, with an optional `/step`.
std::optional<std::uint64_t> cron_range(const std::string& text, const CronField& field) {
  const std::vector<std::string> parts = absl::StrSplit(text, '/');
  const std::vector<std::string> ends = absl::StrSplit(parts.front(), '-');
  const bool stepped = parts.size() == 2;
  int step = 1;
  if (parts.size() > 2 || ends.size() > 2 || (stepped && (!absl::SimpleAtoi(parts.back(), &step) || step < 1))) {
    return std::nullopt;
  }
  const bool all = parts.front() == "*" || parts.front() == "?";
  const std::optional<int> first = all ? field.lowest : cron_value(ends.front(), field);
  const std::optional<int> last = all || (stepped && ends.size() == 1) ? field.highest : cron_value(ends.back(), field);
  if (!first || !last || *first > *last) return std::nullopt;
  std::uint64_t bits = all && step == 1 ? 1ULL << unrestricted_bit : 0;
  for (std::int64_t value = *first; value <= *last; value += step) bits |= 1ULL << value;
  return bits;
}

Result<absl::TimeZone> load_zone(const std::string& name) {
  // Abseil would open any path, and annotations are written by anyone.
  const auto allowed = [](unsigned char c) {
    return absl::ascii_isalnum(c) || std::string_view("/_+-").contains(static_cast<char>(c));
  };
  absl::TimeZone zone;
  if (name == "Local") return absl::LocalTimeZone();
  if (name.empty() || name.size() > 64 || name.front() == '/' || !std::ranges::all_of(name, allowed) ||
      !absl::LoadTimeZone(name, &zone)) {
    return failure(fmt::format("unknown time zone \"{}\"; use a name such as Europe/Berlin or UTC", name));
  }
  return zone;
}

}  // namespace

Result<CronSchedule> CronSchedule::parse(std::string_view text) {
  std::string rest(absl::StripAsciiWhitespace(std::string(text)));
  std::string zone_name = "Local";
  if (rest.starts_with("CRON_TZ=") || rest.starts_with("TZ=")) {
    const std::size_t begin = rest.find('=') + 1;
    const std::size_t end = std::min(rest.find_first_of(" \t"), rest.size());
    zone_name = rest.substr(begin, end - begin);
    rest.erase(0, rest.find_first_not_of(" \t", end));
  }
  const auto zone = load_zone(zone_name);
  if (!zone) return failure(zone.error());
  CronSchedule schedule;
  schedule.zone_ = *zone;
  absl::AsciiStrToLower(&rest);
  if (constexpr std::string_view every = "@every "; rest.starts_with(every)) {
    const auto period = parse_duration(std::string_view(rest).substr(every.size()));
    if (!period) return failure(period.error());
    if (*period < 1s) return failure("@every needs at least 1s");
    schedule.every_ = std::chrono::floor<std::chrono::seconds>(*period);
    return schedule;
  }
  for (const auto& [name, fields] : cron_descriptors) {
    if (rest == name) rest = fields;
  }
  if (auto parsed = schedule.parse_fields(rest); !parsed) return failure(parsed.error());
  if (schedule.next_after(Time{}) == never)
    return failure(fmt::format("the schedule \"{}\" names a day that never comes", text));
  return schedule;
}

Result<> CronSchedule::parse_fields(std::string_view text) {
  const std::vector<std::string> words = absl::StrSplit(std::string(text), absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (words.size() != cron_fields.size()) {
    return failure(
        fmt::format("\"{}\" is not a cron expression; write five fields (minute hour day month weekday), such as \"0 "
                    "22 * * mon-fri\"",
                    text));
  }
  const std::array targets{&minutes_, &hours_, &days_, &months_, &weekdays_};
  for (std::size_t index = 0; index < words.size(); ++index) {
    const CronField& field = cron_fields[index];
    for (const auto range : absl::StrSplit(words[index], ',')) {
      const auto bits = cron_range(std::string(range), field);
      if (!bits) {
        return failure(fmt::format("\"{}\" is not a valid {} in a cron expression; the values run from {} to {}",
                                   words[index], field.name, field.lowest, field.highest));
      }
      *targets[index] |= *bits;
    }
  }
  return {};
}

bool CronSchedule::matches_day(absl::CivilDay day) const {
  // Abseil's week starts on Monday, cron's on Sunday.
  const bool by_weekday = has_bit(weekdays_, (static_cast<int>(absl::GetWeekday(day)) + 1) % 7);
  const bool by_date = has_bit(days_, day.day());
  const bool both_restricted = !has_bit(days_ | weekdays_, unrestricted_bit);
  return has_bit(months_, day.month()) && (both_restricted ? by_date || by_weekday : by_date && by_weekday);
}

Time CronSchedule::next_after(Time time) const {
  if (time == never) return never;
  if (every_ != Duration{}) {
    const Duration past = (time.time_since_epoch() % every_ + every_) % every_;
    return time - past + every_;
  }
  // Stepping through real time, not the calendar, skips the hour that a clock change drops and sees a repeated one
  // twice.
  absl::Time at =
      absl::UnixEpoch() + absl::FromChrono(std::chrono::floor<std::chrono::minutes>(time.time_since_epoch()) + 1min);
  // Leap days can be eight years apart.
  for (const absl::Time end = at + absl::Hours(9 * 366 * 24); at < end;) {
    const absl::CivilMinute local = absl::ToCivilMinute(at, zone_);
    if (const absl::CivilDay day(local); !matches_day(day)) {
      at = std::max(absl::FromCivil(day + 1, zone_), at + absl::Minutes(1));
    } else if (!has_bit(hours_, local.hour())) {
      at += absl::Minutes(60 - local.minute());
    } else if (!has_bit(minutes_, local.minute())) {
      at += absl::Minutes(1);
    } else {
      return Time{Duration{absl::ToUnixMicros(at)}};
    }
  }
  return never;
}

}  // namespace trimtab
