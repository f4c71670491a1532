#include "core/text/quantity.hpp"

#include <random>

#include <gtest/gtest.h>

#include "core/text/timestamp.hpp"

namespace trimtab {
namespace {

TEST(Quantity, RoundsAwayFromZeroAndSaturates) {
  const std::tuple<const char*, std::int64_t, std::int64_t> cases[] = {
      {"0", 0, 0},
      {"250m", 1, 250},
      {"+2", 2, 2000},
      {"-1.5", -2, -1500},
      {".5", 1, 500},
      {"5.", 5, 5000},
      {"1n", 1, 1},
      {"1500u", 1, 2},
      {"1k", 1000, 1'000'000},
      {"1Ki", 1024, 1'024'000},
      {"0.1Gi", 107'374'183, 107'374'182'400},
      {"12e2", 1200, 1'200'000},
      {"12E-2", 1, 120},
      {"1e+1", 10, 10'000},
      {"1E", 1'000'000'000'000'000'000, INT64_MAX},
      {"8Ei", INT64_MAX, INT64_MAX},
      {"1e999999", INT64_MAX, INT64_MAX},
      {"1e-999999", 1, 1},
      {"0e999999", 0, 0},
      {"1.00000000000000000000000001", 2, 1001},
      {"9223372036854775806", INT64_MAX - 1, INT64_MAX}};
  for (const auto& [text, units, millis] : cases) {
    const auto quantity = parse_quantity(text);
    ASSERT_TRUE(quantity) << text;
    EXPECT_EQ(quantity->units, units) << text;
    EXPECT_EQ(quantity->millis, millis) << text;
  }
  EXPECT_DOUBLE_EQ(parse_quantity("1234567n")->value, 0.001234567);
}

TEST(Quantity, RefusesOtherText) {
  for (const char* text :
       {"", "-", ".", "m", "1K", "1ki", "1 Gi", "1GB", "1e", "1e-", "1e1.5", "1..2", "0x10", "1e--1"}) {
    EXPECT_FALSE(parse_quantity(text)) << text;
  }
  EXPECT_FALSE(parse_quantity(std::string(65, '1')));
}

TEST(Quantity, SpellingsOfOneAmountAgree) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    const auto kibibytes = static_cast<std::int64_t>(random() >> 24U);
    const std::string bytes = std::to_string(kibibytes * 1024);
    for (const std::string& text : {std::to_string(kibibytes) + "Ki", bytes + "000m", bytes + "0e-1", bytes + ".0"}) {
      EXPECT_EQ(parse_quantity(text)->units, kibibytes * 1024) << text;
    }
  }
}

TEST(Timestamp, ReadsOffsetsAndFractionsAndWritesUtc) {
  const Time at = parse_timestamp("2030-01-01T02:00:00.25+02:00").value();
  EXPECT_EQ(format_timestamp(at), "2030-01-01T00:00:00Z");
  EXPECT_EQ(format_micro_timestamp(at), "2030-01-01T00:00:00.250000Z");
  for (const char* text : {"", "2030-01-01", "2030-02-30T00:00:00Z", "2030-01-01T00:00:00", "infinite-future"}) {
    EXPECT_FALSE(parse_timestamp(text)) << text;
  }
}

}  // namespace
}  // namespace trimtab
