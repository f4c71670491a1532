#include "core/planner/agenda.hpp"

#include <algorithm>

#include "core/base/containers.hpp"
#include "core/planner/strategy.hpp"

namespace trimtab {
namespace {

// Looking at a case that waits for room costs a forecast or more, so the more there are, the rarer they are woken.
constexpr Duration pause_for_each_waiting_case = 5ms;
constexpr Duration lasting_hold = 1min;

bool worth_announcing(const Hold& hold) {
  return hold.reason != HoldReason::protected_pod && hold.reason != HoldReason::waiting &&
         hold.reason != HoldReason::moves_under_way && hold.reason != HoldReason::time_window;
}

}  // namespace

std::uint32_t Agenda::add_queue(Strategy& strategy) {
  queues_.push_back({&strategy});
  return static_cast<std::uint32_t>(queues_.size() - 1);
}

void Agenda::set_time(Time now, Time caused) {
  now_ = now;
  caused_ = caused;
}

void Agenda::mark(const CaseId& id, std::optional<double> new_rank) {
  Case& entry = cases_[id];
  const double rank = new_rank.value_or(entry.rank);
  auto& ready = queues_[id.queue].ready;
  if (entry.stage == Stage::ready && entry.rank != rank && ready.erase({entry.rank, id.subject}) > 0) {
    ready.emplace(rank, id.subject);
  }
  entry.rank = rank;
  enqueue(id, entry, examining_ == id.queue);
}

void Agenda::mark_if_open(const CaseId& id) {
  if (Case* entry = find_in(cases_, id)) enqueue(id, *entry, examining_ == id.queue);
}

void Agenda::enqueue(const CaseId& id, Case& entry, bool at_once) {
  if (entry.stage == Stage::ready) return;
  if (entry.stage == Stage::resting) entry.caused = caused_;
  if (at_once || queues_[id.queue].strategy->kind() != MoveKind::balance) {
    entry.stage = Stage::ready;
    queues_[id.queue].ready.emplace(entry.rank, id.subject);
    return;
  }
  if (settling_.empty()) first_stir_ = now_;
  last_stir_ = now_;
  if (std::exchange(entry.stage, Stage::settling) != Stage::settling) settling_.push_back(id);
}

void Agenda::fire(Topic topic) {
  if (topic != topics::room) return wake_subscribers(topic);
  room_changed_ = room_changed_ || subscribers_.contains(topics::room);
}

void Agenda::wake_subscribers(Topic topic) {
  const auto waiting = subscribers_.extract(topic);
  if (!waiting) return;
  for (const CaseId& id : waiting.mapped()) {
    Case& entry = cases_.at(id);
    enqueue(id, entry, entry.rest.passing && topic != topics::room && topic != topics::nodes);
  }
}

Time Agenda::settled_at() const {
  return settling_.empty() ? never : std::min(last_stir_ + quiet_, first_stir_ + quiet_limit_);
}

void Agenda::release(bool at_once) {
  while (!timers_.empty() && timers_.begin()->first <= now_) {
    const CaseId id = timers_.extract(timers_.begin()).value().second;
    enqueue(id, cases_.at(id), true);
  }
  // Without a wait for quiet this is a single pass, which looks at held cases again once all else is done.
  const bool last_chance = quiet_ == Duration::zero() && settling_.empty() && !has_ready([](MoveKind) { return true; });
  if (room_changed_ && (next_room_wake_ <= now_ || last_chance)) {
    room_changed_ = false;
    const auto* waiting = find_in(subscribers_, topics::room);
    const auto count = static_cast<Duration::rep>(waiting ? waiting->size() : 0);
    next_room_wake_ =
        now_ + std::min<Duration>(pause_for_each_waiting_case * count, std::max<Duration>(quiet_limit_, 1s));
    streaks_.clear();
    wake_subscribers(topics::room);
  }
  if (!at_once && settled_at() > now_) return;
  for (const CaseId& id : std::exchange(settling_, {})) {
    Case* entry = find_in(cases_, id);
    if (entry && entry->stage == Stage::settling) enqueue(id, *entry, true);
  }
}

std::optional<Agenda::Turn> Agenda::take(absl::FunctionRef<bool(MoveKind)> allowed) {
  // Surveys go before the other strategies' cases too, since objections rest on them.
  const auto order = [](const Queue& queue) {
    return std::pair{queue.strategy->kind(), queue.ready.begin()->second != Strategy::survey};
  };
  Queue* chosen = nullptr;
  for (Queue& queue : queues_) {
    if (!queue.ready.empty() && (!chosen || order(queue) < order(*chosen)) && allowed(queue.strategy->kind()))
      chosen = &queue;
  }
  if (!chosen) return std::nullopt;
  const CaseId id{static_cast<std::uint32_t>(chosen - queues_.data()), chosen->ready.begin()->second};
  chosen->ready.erase(chosen->ready.begin());
  // The case stays `ready` for its turn, so a strategy that marks its own subject does not loop.
  examining_ = id.queue;
  caused_ = cases_.at(id).caused;
  return Turn{id, chosen->strategy, caused_};
}

void Agenda::repeat(const CaseId& id) {
  examining_.reset();
  queues_[id.queue].ready.emplace(cases_.at(id).rank, id.subject);
}

void Agenda::unsubscribe(const CaseId& id, Case& entry) {
  for (const Topic topic : entry.rest.topics) erase_member(subscribers_, topic, id);
  timers_.erase({entry.rest.until, id});
  passing_ -= entry.rest.passing ? 1 : 0;
  for (const Hold& hold : entry.rest.holds) {
    const auto count = hold_counts_.find({hold.strategy, hold.reason});
    if (--count->second == 0) hold_counts_.erase(count);
  }
}

std::vector<Hold> Agenda::rest(const CaseId& id, Rest rest) {
  examining_.reset();
  Case& entry = cases_.at(id);
  std::ranges::sort(rest.topics);
  rest.topics.erase(std::ranges::unique(rest.topics).begin(), rest.topics.end());
  rest.topics.shrink_to_fit();
  // Most cases wait for the same again.
  if (entry.rest.topics == rest.topics) entry.rest.topics.clear();
  unsubscribe(id, entry);

  absl::flat_hash_set<std::pair<Uid, HoldReason>> known;
  for (const Hold& hold : entry.rest.holds) known.emplace(hold.pod->uid, hold.reason);
  std::vector<Hold> fresh;
  for (const Hold& hold : rest.holds) {
    ++hold_counts_[{hold.strategy, hold.reason}];
    if (!known.contains(std::pair{hold.pod->uid, hold.reason})) fresh.push_back(hold);
  }

  for (const Topic topic : rest.topics) subscribers_[topic].insert(id);
  if (rest.until != never) {
    rest.until = std::max(rest.until, now_ + 1us);
    timers_.emplace(rest.until, id);
  }
  passing_ += rest.passing ? 1 : 0;
  entry.stage = Stage::resting;
  entry.rest = std::move(rest);
  schedule_announcement(id, entry);
  if (entry.rest.holds.empty() && entry.rest.topics.empty() && entry.rest.until == never && !entry.rest.passing) {
    cases_.erase(id);
  }
  return fresh;
}

void Agenda::schedule_announcement(const CaseId& id, Case& entry) {
  if (entry.rest.passing || std::ranges::none_of(entry.rest.holds, worth_announcing)) {
    announcements_.erase({std::exchange(entry.announce_at, never), id});
  } else if (!entry.announced && entry.announce_at == never) {
    entry.announce_at = now_ + lasting_hold;
    announcements_.emplace(entry.announce_at, id);
  }
}

std::vector<Hold> Agenda::take_lasting_holds() {
  std::vector<Hold> lasting;
  while (!announcements_.empty() && announcements_.begin()->first <= now_) {
    Case& entry = cases_.at(announcements_.extract(announcements_.begin()).value().second);
    entry.announce_at = never;
    entry.announced = true;
    lasting.push_back(*std::ranges::find_if(entry.rest.holds, worth_announcing));
  }
  return lasting;
}

bool Agenda::has_ready(absl::FunctionRef<bool(MoveKind)> allowed) const {
  return std::ranges::any_of(
      queues_, [&](const Queue& queue) { return !queue.ready.empty() && allowed(queue.strategy->kind()); });
}

Time Agenda::next_wake() const {
  const auto first = [](const auto& timers) { return timers.empty() ? never : timers.begin()->first; };
  return std::min({first(timers_), first(announcements_), settled_at(), room_changed_ ? next_room_wake_ : never});
}

bool Agenda::idle() const {
  return settling_.empty() && !room_changed_ && !has_ready([](MoveKind) { return true; });
}

std::vector<Hold> Agenda::holds() const {
  std::vector<Hold> all;
  for (const auto& [id, entry] : cases_) all.insert(all.end(), entry.rest.holds.begin(), entry.rest.holds.end());
  std::ranges::sort(all, {}, [](const Hold& hold) {
    return std::tie(hold.pod->ns, hold.pod->name, hold.strategy, hold.reason, hold.detail);
  });
  return all;
}

}  // namespace trimtab
