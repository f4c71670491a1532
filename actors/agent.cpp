#include "actors/agent.hpp"

#include <caf/actor_system_config.hpp>

#include "actors/crew.hpp"
#include "actors/supervisor.hpp"

namespace trimtab::actors {

/// Work stealing, CAF's default, polls.
struct CrewConfig : caf::actor_system_config {
  explicit CrewConfig(Workers workers) {
    hire_crew(*this);
    set("scheduler.max-threads", workers.threads);
    set("scheduler.max-throughput", workers.max_throughput);
  }
};

struct Agent::Parts {
  Parts(Mission mission, Workers workers, std::shared_ptr<ClusterPort> cluster, Monitor& monitor)
      : config(workers),
        system(config),
        context(std::move(mission), *cluster, monitor,
                Clock(system.clock(), std::chrono::floor<Duration>(std::chrono::system_clock::now()))),
        port(std::move(cluster)) {}

  CrewConfig config;
  caf::actor_system system;
  Context context;
  /// Its callbacks use the context and the system, so it ends before them.
  std::shared_ptr<ClusterPort> port;
  SupervisorActor supervisor;
};

Agent::Agent(Mission mission, Workers workers, std::shared_ptr<ClusterPort> port, Monitor& monitor,
             std::function<void(Result<>)> finished)
    : parts_(std::make_unique<Parts>(std::move(mission), workers, std::move(port), monitor)) {
  parts_->supervisor = spawn_supervisor(parts_->system, parts_->context, std::move(finished));
}

Agent::~Agent() {
  dismiss(parts_->supervisor);
  parts_->system.await_all_actors_done();
}

void Agent::reconfigure(SetupPtr setup) { tell(parts_->supervisor, Reconfigure{std::move(setup)}); }

void Agent::stop() { tell(parts_->supervisor, Stop{}); }

}  // namespace trimtab::actors
