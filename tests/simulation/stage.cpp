#include "tests/simulation/stage.hpp"

namespace trimtab::sim {

Stage::~Stage() {
  while (!frozen_.empty()) thaw(frozen_.begin()->first);
  scheduler_.run();
  scheduler_.clock().cancel_all();
  timeline_.clear();
  scheduler_.run();
}

bool Stage::run_until(Time end, const std::function<void()>& at_rest) {
  constexpr int most_turns_at_one_time = 200'000;
  for (int turns = 0; turns < most_turns_at_one_time; ++turns) {
    const bool event_due = timeline_.next() <= timeline_.now();
    if (scheduler_.has_job() && (!event_due || dice_.percent(50))) {
      take_turn();
    } else if (event_due) {
      timeline_.run_next();
    } else {
      const Time next = std::min({timeline_.next(), next_timer(), end});
      if (next > timeline_.now()) {
        at_rest();
        turns = 0;
      } else if (next == end) {
        return true;
      }
      const Duration step = next - timeline_.now();
      timeline_.advance_to(next);
      scheduler_.advance_time(step);
    }
  }
  return false;
}

void Stage::take_turn() {
  auto& jobs = scheduler_.jobs;
  std::swap(jobs.front(), jobs[dice_.below(jobs.size())]);
  auto& actor = scheduler_.next_job<caf::scheduled_actor>();
  const void* process = owners_.at(actor.id());
  if (const auto frozen = frozen_.find(process); frozen != frozen_.end()) {
    frozen->second.push_back(jobs.front());
    return jobs.pop_front();
  }
  if (doomed_kind_ == actor.name()) {
    doomed_kind_ = {};
    caf::anon_send_exit(caf::actor_cast<caf::actor>(&actor), caf::exit_reason::kill);
  }
  scheduler_.run_once();
  adopt(process);
}

void Stage::thaw(const void* process) {
  if (const auto missed = frozen_.extract(process))
    std::ranges::copy(missed.mapped(), std::back_inserter(scheduler_.jobs));
}

Time Stage::next_timer() const {
  const auto& clock = scheduler_.clock();
  if (!clock.has_pending_timeout()) return never;
  return timeline_.now() + std::chrono::ceil<Duration>(clock.schedule().begin()->first - clock.now());
}

}  // namespace trimtab::sim
