#pragma once

#include "actors/context.hpp"
#include "actors/protocol.hpp"

namespace trimtab::actors {

/// From the port to the evictor, and from there to the balancer.
struct Answered {
  CommandResult result;
};

struct Execute {
  std::vector<Command> commands;
  Time decided;
  /// Gets one `Answered` for each.
  Protocol<Answered> client;
};

/// The agent is stopping: start nothing more, and finish what is open.
struct WindDown {};

/// The only actor that writes. It paces removals, and checks each just before it is sent.
using EvictorActor = Protocol<Execute, Answered, WindDown, Alarm>;

EvictorActor spawn_evictor(caf::actor_system& system, Context& context);

}  // namespace trimtab::actors
