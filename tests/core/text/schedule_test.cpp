#include <random>

#include <gmock/gmock.h>

#include "core/text/cron.hpp"
#include "core/text/time_window.hpp"
#include "core/text/timestamp.hpp"

namespace trimtab {
namespace {

Time instant(std::string_view text) { return parse_timestamp(text).value(); }

TEST(Cron, FindsTheNextMatch) {
  // 2026-03-27 is a Friday. Berlin's clocks skip 02:00 on 29 March and repeat it on 25 October.
  const std::vector<std::array<std::string_view, 3>> cases{
      {"TZ=UTC */10 * * * *", "2026-03-27T10:10:00Z", "2026-03-27T10:20:00Z"},
      {"TZ=UTC 5/20 * * * *", "2026-03-27T10:26:00Z", "2026-03-27T10:45:00Z"},
      {"TZ=UTC 0 22 * * MON-thu", "2026-03-27T10:00:00Z", "2026-03-30T22:00:00Z"},
      {"TZ=UTC 0 0 1 * sat", "2026-03-27T10:00:00Z", "2026-03-28T00:00:00Z"},
      {"TZ=UTC 0 0 1 * sat", "2026-03-28T10:00:00Z", "2026-04-01T00:00:00Z"},
      {"TZ=UTC 0 0 ? jun,dec 0", "2026-03-27T10:00:00Z", "2026-06-07T00:00:00Z"},
      {"TZ=UTC 0 0 29 2 *", "2026-03-27T10:00:00Z", "2028-02-29T00:00:00Z"},
      {"TZ=UTC @monthly", "2026-12-27T10:00:00Z", "2027-01-01T00:00:00Z"},
      {"@every 90m", "2026-03-27T00:00:00Z", "2026-03-27T01:30:00Z"},
      {"CRON_TZ=Asia/Kolkata 0 9 * * *", "2026-03-27T00:00:00Z", "2026-03-27T03:30:00Z"},
      {"CRON_TZ=Europe/Berlin 30 2 * * *", "2026-03-28T12:00:00Z", "2026-03-30T00:30:00Z"},
      {"CRON_TZ=Europe/Berlin 30 2 * * *", "2026-10-25T00:30:00Z", "2026-10-25T01:30:00Z"},
  };
  for (const auto& [text, from, next] : cases) {
    EXPECT_EQ(format_timestamp(CronSchedule::parse(text).value().next_after(instant(from))), next) << text;
  }
}

TEST(Cron, NamesWhatIsWrong) {
  const std::vector<std::pair<std::string_view, std::string>> cases{
      {"", "five fields"},
      {"* * * * * *", "five fields"},
      {"TZ=UTC", "five fields"},
      {"60 * * * *", "minute"},
      {"*/0 * * * *", "minute"},
      {"* 5-3 * * *", "hour"},
      {"* * 0 * *", "day"},
      {"* * * anf *", "month"},
      {"* * * * 7", "weekday"},
      {"0 0 30 2 *", "never comes"},
      {"@every 1", "duration"},
      {"TZ=Mars/Base * * * * *", "time zone"},
      {"TZ=../UTC * * * * *", "time zone"},
  };
  for (const auto& [text, cause] : cases) {
    const auto parsed = CronSchedule::parse(text);
    EXPECT_THAT(parsed ? "" : parsed.error(), testing::HasSubstr(cause)) << text;
  }
}

TEST(TimeWindow, IsOpenFromAMatchUntilJustBeforeItsEnd) {
  const auto windows = parse_windows("TZ=UTC 0 22 * * * for 6h; TZ=UTC 0 12 * * fri for 30m").value();
  const Time friday = instant("2026-03-27T00:00:00Z");
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const Duration since = std::chrono::minutes(random() % 48 * 30) + Duration(random() % 3) - 1us;
    Duration expected = since;
    if (since >= 4h && since < 12h) expected = 12h;
    if (since >= 12h + 30min && since < 22h) expected = 22h;
    ASSERT_EQ(next_open(windows, friday + since), friday + expected) << since.count();
  }
  EXPECT_EQ(next_open({}, friday), friday);
  for (const char* text : {"", ";", "0 22 * * *", "0 22 * * * for 0s", "0 22 * * * for ever", "nights for 1h"}) {
    EXPECT_FALSE(parse_windows(text)) << text;
  }
}

}  // namespace
}  // namespace trimtab
