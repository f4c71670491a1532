#include "core/text/quantity.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include <absl/numeric/int128.h>

namespace trimtab {
namespace {

constexpr std::size_t max_quantity_length = 64;
constexpr std::int64_t largest_amount = std::numeric_limits<std::int64_t>::max();

/// `digits * 2^twos * 10^tens`.
struct ScaledNumber {
  std::uint64_t digits = 0;
  int twos = 0;
  int tens = 0;
};

/// Reads `digits[.digits]` off the front of `text`. Digits past the nineteenth round up.
std::optional<ScaledNumber> take_decimal(std::string_view& text) {
  ScaledNumber number;
  bool seen = false;
  bool fraction = false;
  bool inexact = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char letter = text.front();
    if (letter == '.' && !fraction) {
      fraction = true;
      continue;
    }
    if (letter < '0' || letter > '9') break;
    seen = true;
    if (fraction) --number.tens;
    if (number.digits < 1'000'000'000'000'000'000U) {
      number.digits = number.digits * 10 + static_cast<std::uint64_t>(letter - '0');
    } else {
      ++number.tens;
      inexact |= letter != '0';
    }
  }
  if (inexact) ++number.digits;
  return seen ? std::optional(number) : std::nullopt;
}

bool apply_suffix(std::string_view suffix, ScaledNumber& number) {
  if (suffix.empty()) return true;
  if (suffix.size() == 1) {
    const std::size_t step = std::string_view("num\0kMGTPE", 10).find(suffix[0]);
    if (step == std::string_view::npos || suffix[0] == '\0') return false;
    number.tens += 3 * static_cast<int>(step) - 9;
    return true;
  }
  if (suffix.size() == 2 && suffix[1] == 'i') {
    const std::size_t step = std::string_view("KMGTPE").find(suffix[0]);
    if (step == std::string_view::npos) return false;
    number.twos = 10 * static_cast<int>(step + 1);
    return true;
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return false;
  const bool downward = suffix[1] == '-';
  suffix.remove_prefix(downward || suffix[1] == '+' ? 2 : 1);
  std::uint32_t exponent = 0;
  const auto [end, error] = std::from_chars(suffix.begin(), suffix.end(), exponent);
  if (error != std::errc() || end != suffix.end()) return false;
  // Beyond this every result has saturated, and a double is still finite.
  const int bounded = static_cast<int>(std::min(exponent, 200U));
  number.tens += downward ? -bounded : bounded;
  return true;
}

std::int64_t rounded_up(const ScaledNumber& number, int more_tens) {
  absl::uint128 value = absl::uint128(number.digits) << number.twos;
  int tens = number.tens + more_tens;
  for (; tens > 0 && value <= largest_amount; --tens) value *= 10;
  for (; tens < 0 && value > 1; ++tens) {
    value += 9;
    value = absl::Uint128High64(value) == 0 ? absl::uint128(absl::Uint128Low64(value) / 10) : value / 10;
  }
  return value > largest_amount ? largest_amount : static_cast<std::int64_t>(value);
}

}  // namespace

Result<Quantity> parse_quantity(std::string_view text) {
  if (text.size() > max_quantity_length) return failure("a quantity may have at most 64 characters");
  const int sign = text.starts_with('-') ? -1 : 1;
  if (sign < 0 || text.starts_with('+')) text.remove_prefix(1);
  std::optional<ScaledNumber> number = take_decimal(text);
  if (!number || !apply_suffix(text, *number)) return failure("not a quantity such as 2, 250m, 1.5Gi or 1G");
  const double digits = std::ldexp(static_cast<double>(number->digits), number->twos);
  const double scale = number->tens == 0 ? 1 : std::pow(10.0, std::abs(number->tens));
  return Quantity{.units = sign * rounded_up(*number, 0),
                  .millis = sign * rounded_up(*number, 3),
                  .value = sign * (number->tens < 0 ? digits / scale : digits * scale)};
}

}  // namespace trimtab
