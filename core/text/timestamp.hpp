#pragma once

#include <string>
#include <string_view>

#include "core/base/result.hpp"
#include "core/base/time.hpp"

namespace trimtab {

/// Reads RFC 3339, with any fraction and offset. The failure does not quote `text`.
Result<Time> parse_timestamp(std::string_view text);
/// `2030-01-01T00:00:00Z`, as a Kubernetes `Time`.
std::string format_timestamp(Time at);
/// `2030-01-01T00:00:00.000000Z`, as a Kubernetes `MicroTime`.
std::string format_micro_timestamp(Time at);

}  // namespace trimtab
