#pragma once

#include <string_view>
#include <vector>

#include "tools/commands/command.hpp"

namespace trimtab {

std::string_view version();

/// The commands of `trimtab`. The one without a name runs when the command line names none.
std::vector<CliCommand> all_commands();

}  // namespace trimtab
