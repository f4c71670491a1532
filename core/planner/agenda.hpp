#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include "core/planner/failures.hpp"
#include "core/planner/obstacle.hpp"
#include "core/policy/tuning.hpp"

namespace trimtab {

class Strategy;

/// One subject of one strategy.
struct CaseId {
  std::uint32_t queue = 0;
  Uid subject;

  auto operator<=>(const CaseId&) const = default;
  template <class State>
  friend State AbslHashValue(State state, const CaseId& id) {
    return State::combine(std::move(state), id.queue, id.subject);
  }
};

/// What an examination that moved nothing leaves behind.
struct Rest {
  std::vector<Hold> holds;
  std::vector<Topic> topics;
  Time until = never;
  bool passing = false;
};

/// Knows which cases need a look, in what order, and what the others wait for.
class Agenda {
 public:
  struct Turn {
    CaseId id;
    Strategy* strategy = nullptr;
    Time caused;
  };

  using HoldCounts = std::map<std::pair<Symbol, HoldReason>, std::size_t>;

  explicit Agenda(const BalancerTuning& tuning) : quiet_(tuning.quiet), quiet_limit_(tuning.quiet_limit) {}

  std::uint32_t add_queue(Strategy& strategy);
  /// Dates the marks that follow. `caused` is when the news behind them arrived.
  void set_time(Time now, Time caused);
  void mark(const CaseId& id, std::optional<double> rank);
  void mark_if_open(const CaseId& id);
  /// Wakes the cases that wait for the topic.
  void fire(Topic topic);
  bool has_subscribers() const { return !subscribers_.empty(); }

  /// Makes ready what is due. With `at_once`, balancing does not wait for quiet.
  void release(bool at_once);
  /// The most urgent ready case whose kind `allowed` accepts. End its turn with `repeat` or `rest`.
  std::optional<Turn> take(absl::FunctionRef<bool(MoveKind)> allowed);
  void repeat(const CaseId& id);
  /// Returns the holds that are new.
  std::vector<Hold> rest(const CaseId& id, Rest rest);
  /// One hold of each case that has now been stuck long enough to tell its pod's owner.
  std::vector<Hold> take_lasting_holds();

  /// They start afresh whenever the cases that wait for room are woken.
  Streaks& streaks() { return streaks_; }

  bool has_ready(absl::FunctionRef<bool(MoveKind)> allowed) const;
  /// When `release` or `take_lasting_holds` next has something to do.
  Time next_wake() const;
  /// Nothing is ready or about to be.
  bool idle() const;
  bool has_passing_holds() const { return passing_ > 0; }
  const HoldCounts& hold_counts() const { return hold_counts_; }
  std::vector<Hold> holds() const;

 private:
  enum class Stage : std::uint8_t { resting, settling, ready };

  struct Case {
    Stage stage = Stage::resting;
    bool announced = false;
    double rank = 0;
    Time caused;
    Time announce_at = never;
    Rest rest;
  };

  struct Queue {
    Strategy* strategy;
    std::set<std::pair<double, Uid>> ready;
  };

  void enqueue(const CaseId& id, Case& entry, bool at_once);
  void unsubscribe(const CaseId& id, Case& entry);
  void wake_subscribers(Topic topic);
  void schedule_announcement(const CaseId& id, Case& entry);
  Time settled_at() const;

  Duration quiet_;
  Duration quiet_limit_;
  Time now_;
  Time caused_;
  /// What a strategy marks during its own turn continues that work, and does not wait for quiet again.
  std::optional<std::uint32_t> examining_;

  std::vector<Queue> queues_;
  absl::flat_hash_map<CaseId, Case> cases_;
  std::vector<CaseId> settling_;
  Time first_stir_;
  Time last_stir_;
  absl::flat_hash_map<Topic, absl::flat_hash_set<CaseId>> subscribers_;
  std::set<std::pair<Time, CaseId>> timers_;
  std::set<std::pair<Time, CaseId>> announcements_;
  bool room_changed_ = false;
  Time next_room_wake_;
  Streaks streaks_;
  std::size_t passing_ = 0;
  HoldCounts hold_counts_;
};

}  // namespace trimtab
