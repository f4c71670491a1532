#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <random>

#include "tests/support/builders.hpp"

namespace trimtab::sim {

/// The same numbers from a seed with every standard library, which the distributions do not promise.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  int between(int least, int most) {
    return least + static_cast<int>(below(static_cast<std::size_t>(most - least) + 1));
  }
  Duration within(Duration least, Duration most) {
    return least + Duration(below(static_cast<std::size_t>((most - least).count()) + 1));
  }
  bool percent(int chance) { return between(0, 99) < chance; }
  template <class Range>
  auto pick(const Range& range) {
    return *std::next(std::begin(range), static_cast<long>(below(std::size(range))));
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick<std::initializer_list<T>>(choices);
  }

 private:
  std::mt19937_64 engine_;
};

/// Virtual time, and what is going to happen in it.
class Timeline {
 public:
  Time now() const { return now_; }
  Time next() const { return events_.empty() ? never : events_.begin()->first; }
  void at(Time when, std::function<void()> event) { events_.emplace(std::max(when, now_), std::move(event)); }
  void after(Duration delay, std::function<void()> event) { at(now_ + delay, std::move(event)); }

  void advance_to(Time when) { now_ = when; }
  void run_next() { events_.extract(events_.begin()).mapped()(); }
  void clear() { events_.clear(); }

 private:
  Time now_ = test::start_time;
  /// Events at one time keep their order.
  std::multimap<Time, std::function<void()>> events_;
};

}  // namespace trimtab::sim
