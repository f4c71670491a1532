#include "tools/programs/replay/churn.hpp"

#include <fmt/core.h>

#include "core/model/keys.hpp"

namespace trimtab::replay {
namespace {

constexpr std::size_t replicas = 30;

template <class Objects>
std::vector<Change> as_changes(const Objects& objects) {
  std::vector<Change> changes;
  changes.reserve(objects.size());
  for (const auto& object : objects) changes.push_back({object});
  return changes;
}

Interned<PodState> running_with(std::int32_t restarts) {
  return Interned<PodState>(PodState{.phase = Phase::running, .ready = true, .containers = {{.restarts = restarts}}});
}

}  // namespace

Churn::Churn(std::size_t nodes) {
  for (std::size_t slot = 0; slot < nodes; ++slot) nodes_.push_back(make_node(slot));
  for (std::size_t workload = 0; workload < nodes; ++workload) {
    const Pod model = make_workload();
    for (std::size_t replica = 0; replica < replicas; ++replica) pods_.push_back(make_pod(pods_.size(), model));
  }
}

std::vector<Change> Churn::nodes() const { return as_changes(nodes_); }

std::vector<Change> Churn::pods() const { return as_changes(pods_); }

NodePtr Churn::make_node(std::size_t slot) {
  const std::string name = fmt::format("node-{}", ++serial_);
  const Resources room{.cpu = 16'000, .memory = std::int64_t{64} << 30, .pods = 110};
  return std::make_shared<const Node>(
      Node{.uid = {random_(), random_()},
           .name = Symbol(name),
           .labels = {{keys::hostname.str(), name}, {keys::zone.str(), fmt::format("zone-{}", slot % 3)}},
           .allocatable = room,
           .capacity = room});
}

Pod Churn::make_workload() {
  const std::string name = fmt::format("app-{}", ++serial_);
  const Labels labels{{"app", name}};
  constexpr std::int64_t memory = std::int64_t{1} << 30;
  const PodSpec spec{.footprint = {{.cpu = 250, .memory = memory, .pods = 1}, 250, memory},
                     .spread = {{.selector = Selector::of(labels), .topology_key = keys::zone, .max_skew = 2}},
                     .images = {Symbol("example/" + name)}};
  return {.ns = Symbol(fmt::format("team-{}", serial_ % 100)),
          .labels = Interned<Labels>(labels),
          .owners = Interned<Owners>(Owners{{keys::replica_set, Symbol(name), {random_(), random_()}, true}}),
          .spec = Interned<PodSpec>(spec)};
}

PodPtr Churn::make_pod(std::size_t position, const Pod& model) {
  auto pod = std::make_shared<Pod>(model);
  pod->uid = {random_(), random_()};
  pod->name = fmt::format("{}-{:012x}", model.controller()->name.str(), pod->uid.low >> 16U);
  pod->node = nodes_[position % nodes_.size()]->name;
  pod->state = running_with(0);
  return pod;
}

void Churn::replace_pod(std::size_t position, const Pod& model, std::vector<Change>& changes) {
  changes.push_back({pods_[position], true});
  changes.push_back({pods_[position] = make_pod(position, model)});
}

void Churn::step(std::vector<Change>& node_changes, std::vector<Change>& pod_changes) {
  const std::size_t position = random_() % pods_.size();
  const PodPtr pod = pods_[position];
  const auto chance = random_() % 10'000;
  if (chance < 1) {
    const std::size_t slot = position % nodes_.size();
    node_changes.push_back({nodes_[slot], true});
    node_changes.push_back({nodes_[slot] = make_node(slot)});
    for (std::size_t other = slot; other < pods_.size(); other += nodes_.size())
      replace_pod(other, Pod(*pods_[other]), pod_changes);
  } else if (chance < 6) {
    const Pod model = make_workload();
    for (std::size_t replica = 0; replica < replicas; ++replica)
      replace_pod(position - position % replicas + replica, model, pod_changes);
  } else if (chance < 380) {
    replace_pod(position, *pod, pod_changes);
  } else {
    auto updated = std::make_shared<Pod>(*pod);
    updated->state = running_with((pod->state->containers.front().restarts + 1) % 10);
    pod_changes.push_back({pods_[position] = std::move(updated)});
  }
}

}  // namespace trimtab::replay
