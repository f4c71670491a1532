#include "core/text/printable.hpp"

#include <fmt/format.h>

namespace trimtab {

std::string printable(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    // U+0080 to U+009F are controls too, and terminals obey some of them.
    const bool wide_control = byte == 0xc2 && at + 1 < text.size() && (text[at + 1] & 0xe0) == 0x80;
    if (wide_control) byte = static_cast<unsigned char>(text[++at]);
    if (wide_control || byte < 0x20 || byte == 0x7f) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += text[at];
    }
  }
  return result;
}

}  // namespace trimtab
