#pragma once

#include <string>
#include <string_view>

#include "core/base/result.hpp"
#include "core/base/time.hpp"

namespace trimtab {

/// Reads a duration as Go writes it: `300ms`, `1.5h`, `2h45m`, `-1s`, `0`.
Result<Duration> parse_duration(std::string_view text);

/// The shortest form that `parse_duration` reads back: `1h30m`, `1.5s`, `0s`.
std::string format_duration(Duration span);

}  // namespace trimtab
