#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/time.hpp"

// Structured lines on standard error. Values may be anyone's text: they are escaped.
namespace trimtab::log {

enum class Format : std::uint8_t { text, json };
enum class Level : std::uint8_t { info, warning, error };

using Fields = std::vector<std::pair<std::string_view, std::string>>;

/// Call before any thread logs.
void configure(Format format, int verbosity);
int verbosity();

/// One line, without its end.
std::string render(Format format, Level level, Time at, std::string_view message, const Fields& fields);

void info(std::string_view message, const Fields& fields = {});
void warning(std::string_view message, const Fields& fields = {});
void error(std::string_view message, const Fields& fields = {});

}  // namespace trimtab::log
