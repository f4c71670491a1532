#include "tests/simulation/simulation.hpp"

#include <cstdlib>

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace trimtab::sim {
namespace {

std::uint64_t from_environment(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text ? std::stoull(text) : otherwise;
}

TEST(Simulation, NoSeedBreaksARule) {
  const bool replay = std::getenv("TRIMTAB_SEED") != nullptr;
  const std::uint64_t first = from_environment(replay ? "TRIMTAB_SEED" : "TRIMTAB_FIRST_SEED", 1);
  const std::uint64_t count = replay ? 1 : from_environment("TRIMTAB_SEEDS", 300);
  std::size_t evictions = 0;
  std::size_t actor_failures = 0;
  std::size_t failed = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const Report report = simulate(seed, replay);
    fmt::print("{}", report.story);
    evictions += report.evictions;
    actor_failures += report.actor_failures;
    if (report.violations.empty()) continue;
    ++failed;
    ADD_FAILURE() << "TRIMTAB_SEED=" << seed << " " << report.violations.front().text;
  }
  fmt::print("{} seeds, {} failed, {} evictions, {} actor failures\n", count, failed, evictions, actor_failures);
  if (count >= 100) {
    EXPECT_GT(evictions, count);
    EXPECT_GT(actor_failures, count / 10);
  }
}

TEST(Simulation, ASeedReplays) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed)
    EXPECT_EQ(simulate(seed, true).story, simulate(seed, true).story) << seed;
}

}  // namespace
}  // namespace trimtab::sim
