#include "actors/node.hpp"

#include "actors/shell.hpp"

namespace trimtab::actors {

namespace {

class NodeKeeper {
 public:
  NodeKeeper(Self& self, NodeStart start)
      : self_(self),
        name_(start.name),
        state_(start.name, std::move(start.rules)),
        fleet_(std::move(start.fleet)),
        balancer_(std::move(start.balancer)),
        rebuilding_(start.rebuilding) {}

  void on(NodeNews news) {
    ++news_;
    report(state_.apply(std::move(news.input), self_.now()), std::move(news.credit));
  }

  void on(NewRules news) { report(state_.reconfigure(std::move(news.rules), self_.now())); }
  void on(Flush flush) { tell(fleet_, Flushed{name_, flush.round}); }

  void on(Resume) {
    rebuilding_ = false;
    report(state_.describe(self_.now()));
  }

  void on(Alarm) {
    const Time now = self_.now();
    report(state_.next_wake() <= now ? state_.wake(now) : NodeReport{});
  }

 private:
  void report(NodeReport changes, Credit credit = nullptr) {
    self_.wake_at(state_.next_wake());
    if (rebuilding_) return;
    if (!changes.empty()) tell(balancer_, Reported{std::move(changes), std::move(credit)});
    if (state_.empty()) tell(fleet_, Vacant{name_, self_.handle<NodeActor>().id(), news_});
  }

  Self& self_;
  Symbol name_;
  NodeState state_;
  Protocol<Flushed, Vacant> fleet_;
  Protocol<Reported> balancer_;
  bool rebuilding_;
  std::uint64_t news_ = 0;
};

}  // namespace

NodeActor spawn_node(caf::actor_system& system, Context& context, NodeStart start) {
  const ActorName name{ActorKind::node, start.name};
  return spawn<NodeKeeper, NodeActor>(system, context, name, std::move(start));
}

}  // namespace trimtab::actors
