#pragma once

#include "tools/commands/command.hpp"

namespace trimtab {

CliCommand check_command();

}  // namespace trimtab
