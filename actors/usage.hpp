#pragma once

#include "actors/context.hpp"
#include "actors/news.hpp"

namespace trimtab::actors {

/// From the port.
struct Sampled {
  Result<UsageBatch> round;
  Time received;
};

/// Keeps one source of measured usage.
using UsageActor = Protocol<Sampled>;

ActorName usage_actor_name(std::size_t source);
UsageActor spawn_usage(caf::actor_system& system, Context& context, std::size_t source, UsageSourceConfig config,
                       UsageListener listener);

}  // namespace trimtab::actors
