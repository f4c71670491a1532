#include <iostream>

#include "tools/commands/cli/cli.hpp"
#include "tools/commands/commands.hpp"

int main(int argc, char** argv) {
  return trimtab::run_command_line(trimtab::all_commands(), {argv + 1, argv + argc}, std::cout, std::cerr);
}
