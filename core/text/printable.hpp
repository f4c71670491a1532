#pragma once

#include <string>
#include <string_view>

namespace trimtab {

/// One line of others' text that is safe on a terminal: control characters, line ends included, become `\xNN`.
std::string printable(std::string_view text);

}  // namespace trimtab
