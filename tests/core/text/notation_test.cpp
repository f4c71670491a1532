#include <random>

#include <gtest/gtest.h>

#include "core/text/duration.hpp"
#include "core/text/printable.hpp"
#include "core/text/selector_text.hpp"

namespace trimtab {
namespace {

TEST(DurationText, ReadsWhatGoReads) {
  const std::vector<std::pair<std::string_view, Duration>> cases{{"0", 0s},    {"1h30m", 90min}, {"1.5s", 1500ms},
                                                                 {".5m", 30s}, {"-2ms", -2ms},   {"7µs", 7us}};
  for (const auto& [text, span] : cases) EXPECT_EQ(parse_duration(text), span) << text;
  for (const char* text : {"", "5", "1d", "5 m", "5min", "inf", "s", "9999999999h"})
    EXPECT_FALSE(parse_duration(text)) << text;
}

TEST(DurationText, PrintsWhatItReads) {
  EXPECT_EQ(format_duration(0s), "0s");
  EXPECT_EQ(format_duration(90min), "1h30m");
  std::mt19937_64 random(1);
  for (int round = 0; round < 1000; ++round) {
    const Duration span(random() >> (12 + round % 50));
    ASSERT_EQ(parse_duration(format_duration(span)), span);
  }
}

TEST(SelectorText, ReadsAndPrintsEveryOperator) {
  const Selector selector =
      parse_selector(" a == b, c!=d,example.com/e in (x, y),f notin(z,w),g,!h,i>1,j<9,k= ").value();
  EXPECT_EQ(format_selector(selector), "a=b,c!=d,example.com/e in (x,y),f notin (z,w),g,!h,i>1,j<9,k=");
  EXPECT_EQ(parse_selector(format_selector(selector)), selector);
  Labels labels{{"a", "b"}, {"example.com/e", "y"}, {"g", ""}, {"i", "2"}, {"j", "8"}, {"k", ""}};
  EXPECT_TRUE(selector.matches(labels));
  labels.set(Symbol("h"), Symbol("1"));
  EXPECT_FALSE(selector.matches(labels));
  EXPECT_TRUE(parse_selector(" ").value().empty());
}

TEST(SelectorText, RefusesWhatKubernetesRefuses) {
  for (const char* text :
       {"a=b,", ",a", "a b", "a: b", "a in x", "a in (x", "!a=b", "a=b c=d", "a>x", "-a=b", "a=b/c", "A.com/a"}) {
    EXPECT_FALSE(parse_selector(text)) << text;
  }
}

TEST(Printable, EscapesControlsOnly) { EXPECT_EQ(printable("é°\x1b[0m\n\xc2\x9b"), "é°\\x1b[0m\\x0a\\x9b"); }

}  // namespace
}  // namespace trimtab
