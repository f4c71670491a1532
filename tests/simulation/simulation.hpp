#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/simulation/checkers.hpp"

namespace trimtab::sim {

/// Ways to make an agent misbehave, to show that the checkers notice.
struct Sabotage {
  /// Changes the setup that the agent gets, and not the one that it is judged by.
  std::function<void(Setup&)> setup = [](Setup&) {};
  std::function<void(Port&)> port = [](Port&) {};
};

struct Report {
  std::vector<Violation> violations;
  std::size_t evictions = 0;
  std::size_t actor_failures = 0;
  /// Everything that happened, a line each, if it was asked for.
  std::string story;
};

/// Runs the real actors against the cluster, policy, churn and faults that the seed picks.
Report simulate(std::uint64_t seed, bool tell_story = false, const Sabotage& sabotage = {});

}  // namespace trimtab::sim
