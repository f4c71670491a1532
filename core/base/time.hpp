#pragma once

#include <chrono>
#include <cstdint>

namespace trimtab {

using namespace std::chrono_literals;

using Duration = std::chrono::microseconds;
/// Wall-clock time. Nothing in core/ reads a clock: the time is always an argument.
using Time = std::chrono::sys_time<Duration>;

inline constexpr Time never = Time::max();

inline double to_seconds(Duration span) { return std::chrono::duration<double>(span).count(); }
inline Duration from_seconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

/// A Kubernetes timestamp, which has whole seconds, in four bytes. May be unset.
class Stamp {
 public:
  Stamp() = default;
  explicit Stamp(Time at) {
    const std::int64_t seconds = std::chrono::floor<std::chrono::seconds>(at).time_since_epoch().count();
    if (seconds > 0) seconds_ = seconds < UINT32_MAX ? static_cast<std::uint32_t>(seconds) : UINT32_MAX;
  }

  explicit operator bool() const { return seconds_ != 0; }
  /// The epoch if unset.
  Time time() const { return Time{std::chrono::seconds{seconds_}}; }
  auto operator<=>(const Stamp&) const = default;

 private:
  std::uint32_t seconds_ = 0;
};

}  // namespace trimtab
