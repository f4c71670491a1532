#pragma once

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>

#include "actors/protocol.hpp"
#include "tests/simulation/timeline.hpp"

namespace trimtab::sim {

/// An actor system without threads, whose clock follows a timeline and whose order of turns follows the dice.
class Stage {
 public:
  Stage(Timeline& timeline, Dice& dice) : timeline_(timeline), dice_(dice) {}
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  /// Every actor must have been dismissed.
  ~Stage();

  caf::actor_system& system() { return system_; }
  /// `at_rest` is called whenever no actor has a message and time is about to pass. Fails if that never comes.
  [[nodiscard]] bool run_until(Time end, const std::function<void()>& at_rest);
  /// Kills the next actor of this kind that gets a turn.
  void kill_next(std::string_view kind) { doomed_kind_ = kind; }
  /// Gives the actors that were spawned outside any turn to a process. Those that they spawn follow.
  void adopt(const void* process) { owners_.resize(system_.latest_actor_id() + 1, process); }
  /// As SIGSTOP and SIGCONT. Timers go on filling the mailboxes.
  void freeze(const void* process) { frozen_.try_emplace(process); }
  void thaw(const void* process);

 private:
  struct Config : caf::actor_system_config {
    Config() { set("scheduler.policy", caf::atom("testing")); }
  };

  void take_turn();
  Time next_timer() const;

  Timeline& timeline_;
  Dice& dice_;
  Config config_;
  caf::actor_system system_{config_};
  caf::scheduler::test_coordinator& scheduler_ = static_cast<caf::scheduler::test_coordinator&>(system_.scheduler());
  std::string_view doomed_kind_;
  /// By actor id.
  std::vector<const void*> owners_{system_.latest_actor_id() + 1, nullptr};
  /// The turns that each frozen process has missed.
  std::map<const void*, std::vector<caf::resumable*>> frozen_;
};

}  // namespace trimtab::sim
