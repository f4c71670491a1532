#include "actors/shell.hpp"

#include <caf/error.hpp>
#include <caf/mailbox_element.hpp>
#include <caf/sec.hpp>

namespace trimtab::actors {

void Self::wake_at(Time at) {
  if (at == never) return;
  // A timer keeps its actor's shell alive, and a distant one would overflow the clock's nanoseconds.
  constexpr Duration longest_timer = 6h;
  const Time present = now();
  at = std::clamp(at, present, present + longest_timer);
  if (!alarms_.empty() && alarms_.back() <= at) return;
  alarms_.push_back(at);
  actor_.clock().schedule_message(context.clock.to_actor_time(at), actor_.ctrl(),
                                  caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, Letter<Alarm>{}));
}

void Self::alarm_rang() { alarms_.pop_back(); }

void keep_causes(caf::scheduled_actor& actor) {
  actor.set_exception_handler([](std::exception_ptr& thrown) -> caf::error {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::exception& exception) {
      return caf::make_error(caf::sec::runtime_error, std::string(exception.what()));
    } catch (...) {
      return caf::sec::runtime_error;
    }
  });
}

std::string cause_of(const caf::actor_system& system, const caf::error& reason) {
  if (reason && reason.context().match_elements<std::string>()) return reason.context().get_as<std::string>(0);
  return system.render(reason);
}

}  // namespace trimtab::actors
