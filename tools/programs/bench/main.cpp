#include <algorithm>
#include <cstdio>
#include <fstream>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "core/base/containers.hpp"
#include "tools/lab/specimens.hpp"
#include "tools/programs/bench/measures.hpp"
#include "tools/programs/bench/planning.hpp"

namespace trimtab::lab {
namespace {

const std::map<std::string, const char*> policies{{"light", light_plugins}, {"full", full_plugins}};
/// These need no API server that holds the cluster.
const Words offline_measures{"planning", "replay"};

struct Settings {
  std::vector<int> nodes{1000};
  Words shapes{"uniform"};
  Words measures{"pass", "idle", "reaction", "churn", "commands"};
  Method method;
  std::string binary = built("trimtab");
  std::string policy = "full";
  std::string peer;
  std::string peer_name = "peer";
  std::string peer_policy = "light";
  std::string interval = "1s";
  std::string chart;
};

void declare_flags(CLI::App& app, Settings& settings) {
  Words shape_names;
  for (const Shape& shape : shapes()) shape_names.emplace_back(shape.name);
  const CLI::IsMember measure_names({"pass", "idle", "reaction", "churn", "busy-reaction", "relist", "commands",
                                     "strategies", "usage", "planning", "replay"});
  const CLI::IsMember policy_names({"light", "full"});
  const CLI::Range count(1, 10'000);

  app.option_defaults()->always_capture_default();
  app.add_option("--nodes", settings.nodes, "Sizes of cluster, with about 30 pods a node")
      ->delimiter(',')
      ->check(CLI::Range(30, 100'000));
  app.add_option("--shapes", settings.shapes, "Clusters to measure on")
      ->delimiter(',')
      ->check(CLI::IsMember(shape_names));
  app.add_option("--measures", settings.measures, "What to measure")->delimiter(',')->check(measure_names);
  app.add_option("--samples", settings.method.samples, "Reactions to time; 100 or more give a p99")->check(count);
  app.add_option("--repeats", settings.method.repeats, "Runs of each pass and command")->check(count);
  app.add_option("--window", settings.method.window, "Seconds over which CPU use is averaged")->check(count);
  app.add_option("--binary", settings.binary, "The trimtab to measure")->check(CLI::ExistingFile);
  app.add_option("--policy", settings.policy, "trimtab's policy: one strategy, or seven with nodeFit")
      ->check(policy_names);
  CLI::Option* peer = app.add_option("--peer", settings.peer, "Another descheduler with upstream's command line")
                          ->check(CLI::ExistingFile);
  app.add_option("--peer-name", settings.peer_name, "Its name in the chart")->needs(peer);
  app.add_option("--peer-policy", settings.peer_policy, "Its policy")->check(policy_names)->needs(peer);
  app.add_option("--interval", settings.interval, "The --descheduling-interval of both");
  app.add_option("--chart", settings.chart, "Draw the first cluster's figures into this SVG file")->needs(peer);
}

void progress(const std::string& step) { fmt::print(stderr, "{} {}\n", timestamp(), step); }

Report measure_on_lab(const Shape& shape, int nodes, const Settings& settings, const Specimens& specimens) {
  progress(fmt::format("Loading the {} cluster", shape.name));
  Population population;
  Lab lab({.scheduler = false, .controllers = false, .kubelets = false, .preload = [&](const Store& store) {
             population = populate(shape, nodes, specimens, store);
           }});
  const auto cached = [&] { return lab.api().send("GET", "/api/v1/pods?resourceVersion=0&labelSelector=no").ok(); };
  await("the API server to fill its cache", cached, 10min);

  Report report(fmt::format("{} nodes, {} pods, {}", nodes, population.pods, shape.name), settings.peer_name);
  Stimuli stimuli(lab, population);
  Method method = settings.method;
  method.measures = {settings.measures.begin(), settings.measures.end()};
  Measurer measurer(lab, stimuli, method, report);
  const Launch ours{.policy = policy_with(policies.at(settings.policy)),
                    .interval = settings.interval,
                    .binary = std::filesystem::absolute(settings.binary)};
  const Launch peer{.policy = policy_with(policies.at(settings.peer_policy)),
                    .flags = {"--client-connection-qps=1000", "--client-connection-burst=1000"},
                    .interval = settings.interval,
                    .binary = settings.peer.empty() ? Path() : std::filesystem::absolute(settings.peer)};
  const bool compares = shape.settled() && !settings.peer.empty();
  report.note(fmt::format("trimtab ran the {} policy.", settings.policy));
  if (shape.settled()) {
    // First, since later measures leave nodes behind that would be under-used.
    measurer.strategies(&Row::ours, ours);
    if (compares) measurer.strategies(&Row::peer, peer);
    progress("Measuring trimtab");
    measurer.descheduler(&Row::ours, ours);
    progress("Measuring the limits");
    measurer.limits();
  }
  if (compares) {
    progress("Measuring the peer");
    measurer.descheduler(&Row::peer, peer);
    report.note(fmt::format("The peer ran the {} policy every {}.", settings.peer_policy, settings.interval));
  }
  measurer.commands(ours);
  measurer.usage_sources(ours, population);
  if (shape.upset == Shape::Upset::growth) measurer.during_rebalance(ours);
  return report;
}

std::string measure_replay(int nodes, int seconds) {
  const Outcome replay = run({.words = {built("trimtab_replay"), fmt::format("--nodes={}", nodes), "--rate=0",
                                        fmt::format("--seconds={}", seconds), "--reports=1"}},
                             3h);
  if (replay.status != 0) throw Error("the replay failed:\n" + replay.errors);
  return replay.output;
}

void show(const std::string& table) {
  fmt::print("\n{}\n", table);
  std::fflush(stdout);
}

void benchmark(Settings settings) {
  progress("Taking a pod and a node from a real control plane");
  const Specimens specimens = collect_specimens();
  const bool needs_lab =
      !std::ranges::all_of(settings.measures, [](const std::string& name) { return has(offline_measures, name); });
  for (const int nodes : settings.nodes) {
    if (has(settings.measures, "replay")) show(measure_replay(nodes, settings.method.window));
    for (const std::string& name : settings.shapes) {
      const Shape& shape = *std::ranges::find(shapes(), name, &Shape::name);
      if (has(settings.measures, "planning"))
        show(measure_planning(shape, nodes, specimens, std::filesystem::absolute(settings.binary)));
      if (!needs_lab) continue;
      const Report report = measure_on_lab(shape, nodes, settings, specimens);
      show(report.markdown());
      const std::string chart = std::exchange(settings.chart, {});
      if (!chart.empty() && !(std::ofstream(chart) << report.svg() << std::flush)) throw Error("cannot write " + chart);
    }
  }
}

}  // namespace
}  // namespace trimtab::lab

int main(int argc, char** argv) {
  try {
    CLI::App app("Measures trimtab, and a peer beside it, on a real API server. See docs/benchmarks.md.",
                 "tools/bench");
    trimtab::lab::Settings settings;
    trimtab::lab::declare_flags(app, settings);
    CLI11_PARSE(app, argc, argv);
    trimtab::lab::benchmark(settings);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
  }
}
