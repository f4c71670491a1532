#pragma once

#include "config/plugins/common.hpp"

namespace trimtab::config {

Protections read_default_evictor(Fields& args, const Surroundings& around);

struct MigrationArgs {
  Protections protections;
  Migration migration;
  RemovalOptions removal;
  bool dry_run = false;
};

MigrationArgs read_migration_controller(Fields& args);

}  // namespace trimtab::config
