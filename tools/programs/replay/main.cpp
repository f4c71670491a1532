#include <atomic>
#include <ctime>
#include <map>
#include <mutex>
#include <sstream>
#include <thread>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include "actors/agent.hpp"
#include "adapters/kube/api/credit.hpp"
#include "adapters/observe/telemetry.hpp"
#include "config/policy_file.hpp"
#include "tools/programs/replay/churn.hpp"

namespace trimtab::replay {
namespace {

using Clock = std::chrono::steady_clock;

/// Serves the churn as the watches would, with their back-pressure. All other kinds are empty.
class ReplayPort final : public ClusterPort {
 public:
  explicit ReplayPort(const Churn& churn) : churn_(churn) {}

  std::unique_ptr<Subscription> watch(Kind kind, std::function<void(StreamEvent)> deliver) override {
    deliver(ListBegan{});
    if (kind == Kind::pods || kind == Kind::nodes)
      deliver(StreamChanges{kind == Kind::pods ? churn_.pods() : churn_.nodes()});
    deliver(ListEnded{});
    deliver(StreamHealth{Sight::current});
    const std::scoped_lock lock(mutex_);
    streams_[kind] = std::move(deliver);
    return nullptr;
  }
  std::unique_ptr<Subscription> measure(std::size_t, const UsageSourceConfig&,
                                        std::function<void(Result<UsageBatch>)>) override {
    return nullptr;
  }
  std::unique_ptr<Subscription> campaign(const LeaseConfig&, std::function<void(LeaseState)>) override {
    return nullptr;
  }
  void inherit(bool /*read_only*/, std::function<void(Result<Inheritance>)> deliver) override {
    deliver(Inheritance{});
  }
  void execute(Command command, std::function<void(CommandResult)> deliver) override {
    deliver({command.id, CommandResult::Status::refused, "this is a replay"});
  }

  void send(Kind kind, std::vector<Change> changes) {
    const std::size_t count = changes.size();
    if (count == 0) return;
    while (*waiting_ >= kube::Credit::limit) std::this_thread::sleep_for(200us);
    *waiting_ += count;
    const std::scoped_lock lock(mutex_);
    streams_.at(kind)(
        StreamChanges{std::move(changes), {nullptr, [waiting = waiting_, count](void*) { *waiting -= count; }}});
  }

 private:
  const Churn& churn_;
  std::mutex mutex_;
  std::map<Kind, std::function<void(StreamEvent)>> streams_;
  std::shared_ptr<std::atomic<std::size_t>> waiting_ = std::make_shared<std::atomic<std::size_t>>(0);
};

/// The CPU time of all threads but this one, which makes the events.
double agent_cpu_seconds() {
  const auto read = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  return read(CLOCK_PROCESS_CPUTIME_ID) - read(CLOCK_THREAD_CPUTIME_ID);
}

/// The number of series on a metrics page, and the resident memory that it reports.
std::pair<std::size_t, double> read_page(const std::string& page) {
  std::pair<std::size_t, double> found;
  std::istringstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    found.first += line.starts_with('#') ? 0 : 1;
    if (line.starts_with("process_resident_memory_bytes ")) found.second = std::stod(line.substr(line.find(' ')));
  }
  return found;
}

struct Settings {
  std::size_t nodes = 5000;
  std::size_t rate = 50'000;
  int seconds = 60;
  int reports = 6;
};

Result<> run(const Settings& settings) {
  auto loaded = config::parse_policy(R"(
apiVersion: descheduler/v1alpha1
kind: DeschedulerPolicy
strategies:
  RemovePodsViolatingNodeTaints: {enabled: true}
  RemovePodsViolatingNodeAffinity: {enabled: true, params: {nodeAffinityType: [requiredDuringSchedulingIgnoredDuringExecution]}}
  RemovePodsViolatingInterPodAntiAffinity: {enabled: true}
  RemovePodsHavingTooManyRestarts: {enabled: true, params: {podsHavingTooManyRestarts: {podRestartThreshold: 100}}}
  RemovePodsViolatingTopologySpreadConstraint: {enabled: true}
  RemoveDuplicates: {enabled: true}
  LowNodeUtilization:
    enabled: true
    params: {nodeResourceUtilizationThresholds: {thresholds: {cpu: 20}, targetThresholds: {cpu: 90}}})",
                                     "the replay's policy");
  if (!loaded) return failure(loaded.error());
  Churn churn(settings.nodes);
  const auto telemetry = observe::make_telemetry("replay", true);
  auto owned_port = std::make_shared<ReplayPort>(churn);
  ReplayPort& port = *owned_port;
  const actors::Agent agent({.setup = std::make_shared<const Setup>(Setup{std::move(loaded->policy)})}, {},
                            std::move(owned_port), *telemetry, [](const Result<>&) {});
  while (!telemetry->problems().empty()) std::this_thread::sleep_for(10ms);

  fmt::print("| Seconds | Events a second | CPU an event | Resident memory | Metric series |\n|---|---|---|---|---|\n");
  const Duration period = from_seconds(static_cast<double>(settings.seconds) / settings.reports);
  for (int report = 1; report <= settings.reports; ++report) {
    const auto began = Clock::now();
    const double cpu_before = agent_cpu_seconds();
    std::size_t events = 0;
    while (Clock::now() < began + period) {
      std::vector<Change> nodes;
      std::vector<Change> pods;
      // About as many as one read from a busy watch brings.
      while (pods.size() < 16) churn.step(nodes, pods);
      events += nodes.size() + pods.size();
      port.send(Kind::nodes, std::move(nodes));
      port.send(Kind::pods, std::move(pods));
      if (settings.rate > 0) std::this_thread::sleep_until(began + Duration(1s) * events / settings.rate);
    }
    const double cpu = agent_cpu_seconds() - cpu_before;
    const auto [series, bytes] = read_page(telemetry->metrics());
    fmt::print("| {:.0f} | {:.0f} | {:.1f} µs | {:.0f} MiB | {} |\n", to_seconds(period * report),
               static_cast<double>(events) / to_seconds(period), 1e6 * cpu / static_cast<double>(events),
               bytes / (1 << 20), series);
    std::fflush(stdout);
  }
  return {};
}

}  // namespace
}  // namespace trimtab::replay

int main(int argc, char** argv) try {
  trimtab::replay::Settings settings;
  CLI::App app(
      "Feeds the real actors an endless stream of decoded events, and reports their cost. See docs/benchmarks.md.");
  app.option_defaults()->always_capture_default();
  app.add_option("--nodes", settings.nodes, "Nodes, each with 30 pods")->check(CLI::Range(30, 100'000));
  app.add_option("--rate", settings.rate, "Events a second; 0 is as fast as the agent takes them");
  app.add_option("--seconds", settings.seconds, "How long to run")->check(CLI::PositiveNumber);
  app.add_option("--reports", settings.reports, "How many rows to print")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  const trimtab::Result<> outcome = trimtab::replay::run(settings);
  if (!outcome) throw std::runtime_error(outcome.error());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
