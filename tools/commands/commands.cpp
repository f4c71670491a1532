#include "tools/commands/commands.hpp"

#include <fmt/core.h>

#include "tools/commands/check/check.hpp"
#include "tools/commands/report/commands.hpp"
#include "tools/commands/run/run.hpp"

namespace trimtab {

namespace {

CliCommand version_command() {
  return {.name = "version", .summary = "Print the version", .run = []() -> Result<int> {
            fmt::print("trimtab {}\n", version());
            return 0;
          }};
}

}  // namespace

std::string_view version() { return TRIMTAB_VERSION; }

std::vector<CliCommand> all_commands() {
  std::vector<CliCommand> commands;
  commands.push_back(check_command());
  commands.push_back(run_command(""));
  commands.push_back(run_command("run"));
  commands.push_back(plan_command());
  commands.push_back(explain_command());
  commands.push_back(snapshot_command());
  commands.push_back(version_command());
  return commands;
}

}  // namespace trimtab
