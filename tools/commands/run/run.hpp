#pragma once

#include "core/engine/registry.hpp"
#include "tools/commands/command.hpp"

namespace trimtab {

/// `trimtab run`, or with an empty name, the command line of the periodic deschedulers.
CliCommand run_command(std::string name, Registry plugins = {});

}  // namespace trimtab
