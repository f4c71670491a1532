#include "core/base/uid.hpp"

#include <array>
#include <optional>

#include <fmt/core.h>

#include "core/base/hash.hpp"

namespace trimtab {
namespace {

constexpr std::uint8_t not_hex = 0xff;
constexpr auto hex_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(not_hex);
  for (std::uint8_t digit = 0; digit < 16; ++digit)
    values[static_cast<unsigned char>("0123456789abcdef"[digit])] = digit;
  return values;
}();

std::optional<Uid> parse_uuid(std::string_view text) {
  if (text.size() != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-') return {};
  std::uint8_t seen = 0;
  const auto digit = [&](std::size_t at) -> std::uint64_t {
    const std::uint8_t value = hex_values[static_cast<unsigned char>(text[at])];
    seen |= value;
    return value;
  };
  const auto four = [&](std::size_t at) {
    return digit(at) << 12U | digit(at + 1) << 8U | digit(at + 2) << 4U | digit(at + 3);
  };
  const Uid uid{four(0) << 48U | four(4) << 32U | four(9) << 16U | four(14),
                four(19) << 48U | four(24) << 32U | four(28) << 16U | four(32)};
  if (seen == not_hex) return {};
  return uid;
}

}  // namespace

Uid Uid::parse(std::string_view text) {
  if (text.empty()) return {};
  if (const auto uuid = parse_uuid(text)) return *uuid;
  return of({text});
}

Uid Uid::of(std::initializer_list<std::string_view> parts) {
  Uid uid{1, 2};
  const auto absorb = [&](std::uint64_t word) {
    uid.high = mix(uid.high, word);
    uid.low = mix(uid.low + uid.high, ~word);
  };
  for (std::string_view part : parts) {
    absorb(part.size());
    while (!part.empty()) {
      const std::string_view chunk = part.substr(0, 8);
      std::uint64_t word = 0;
      for (const char letter : chunk) word = word << 8U | static_cast<unsigned char>(letter);
      absorb(word);
      part.remove_prefix(chunk.size());
    }
  }
  return uid;
}

std::string Uid::str() const {
  return fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32U, high >> 16U & 0xffffU, high & 0xffffU,
                     low >> 48U, low & 0xffffffffffffU);
}

}  // namespace trimtab
