#include "actors/usage.hpp"

#include "actors/shell.hpp"

namespace trimtab::actors {

namespace {

class UsageWatch {
 public:
  UsageWatch(Self& self, std::size_t source, const UsageSourceConfig& config, UsageListener listener)
      : self_(self), source_(source), listener_(std::move(listener)) {
    const auto deliver = [me = self.handle<UsageActor>(), &clock = self.context.clock](Result<UsageBatch> round) {
      tell(me, Sampled{std::move(round), clock.now()});
    };
    subscription_ = self.context.port.measure(source, config, deliver);
  }

  void on(Sampled sampled) {
    const std::string problem = sampled.round ? "" : sampled.round.error();
    self_.context.monitor.usage_round(usage_actor_name(source_).instance, problem, sampled.received);
    UsageBatch batch = std::move(sampled.round).value_or(UsageBatch{.source = source_});
    tell(listener_, Measured{self_.handle<UsageActor>().id(), std::move(batch), sampled.received});
  }

 private:
  Self& self_;
  std::size_t source_;
  UsageListener listener_;
  std::unique_ptr<Subscription> subscription_;
};

}  // namespace

ActorName usage_actor_name(std::size_t source) { return {ActorKind::usage, Symbol(std::to_string(source))}; }

UsageActor spawn_usage(caf::actor_system& system, Context& context, std::size_t source, UsageSourceConfig config,
                       UsageListener listener) {
  return spawn<UsageWatch, UsageActor>(system, context, usage_actor_name(source), source, std::move(config),
                                       std::move(listener));
}

}  // namespace trimtab::actors
