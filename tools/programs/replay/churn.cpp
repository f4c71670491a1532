#include "tools/programs/replay/churn.hpp"

#include <fmt/format.h>

#include "core/base/hash.hpp"
#include "core/base/uid.hpp"
#include "tools/lab/lab.hpp"
#include "tools/lab/specimens.hpp"

namespace trimtab::replay {
namespace {

constexpr std::size_t replicas = 30;
constexpr std::uint32_t restart_counts = 10;

std::string node_name(std::uint32_t serial) { return fmt::format("node-{:08x}", serial); }
std::string workload_name(std::uint32_t serial) { return fmt::format("app-{:08x}", serial); }
std::string space_name(std::uint32_t serial) { return fmt::format("team-{:02}", serial % 100); }
std::string zone_name(std::size_t slot) { return fmt::format("zone-{}", slot % 3); }
std::string uid_text(std::uint32_t serial) { return Uid{mix(serial, 1), mix(serial, 2)}.str(); }

}  // namespace

Churn::Churn(std::size_t nodes) : nodes_(nodes), workloads_(nodes), pods_(nodes * replicas) {
  for (Serial& serial : nodes_) serial = ++serial_;
  for (Serial& serial : workloads_) serial = ++serial_;
  for (Replica& pod : pods_) pod.serial = ++serial_;

  lab::Lab lab;
  const auto protobuf = [&](const std::string& path) {
    return lab.api().send("GET", path, {}, "application/vnd.kubernetes.protobuf").body;
  };
  lab::Node node = lab::typical_node(node_name(0));
  node.zone = zone_name(0);
  node.cpu = "16";
  lab.add_node(node);
  const std::string node_path = "/api/v1/nodes/" + node.name;
  node_ = Stencil(protobuf(node_path), {node.name, node.zone, lab::text(lab.api().get(node_path), "/metadata/uid")});

  lab::Workload workload = lab::typical_service(workload_name(0));
  workload.space = space_name(0);
  workload.cpu = "250m";
  workload.spec = lab::merged(workload.spec, fmt::format(R"(
    topologySpreadConstraints:
    - {{maxSkew: 2, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
       labelSelector: {{matchLabels: {{app: {}}}}}}})",
                                                         workload.name));
  lab.add_namespace(workload.space);
  lab.deploy(workload);
  lab::Json pod = lab.pods().at(0);
  const std::string name = lab::name_of(pod);
  for (std::uint32_t restarts = 0; restarts < restart_counts; ++restarts) {
    pod["status"]["containerStatuses"][0]["restartCount"] = restarts;
    lab.api().patch(lab::pod_path(pod) + "/status", lab::Json{{"status", pod["status"]}});
    pod_.push_back(Stencil(protobuf(lab::pod_path(pod)),
                           {workload.name, workload.space, lab::text(pod, "/metadata/ownerReferences/0/uid"), node.name,
                            name.substr(name.size() - 7), lab::text(pod, "/metadata/uid")}));
  }
  name_tail_ = name.substr(name.size() - 7, 2);
}

void Churn::print_node(std::size_t slot, std::string_view type, Streams& streams) const {
  node_->print(streams.nodes, type, {node_name(nodes_[slot]), zone_name(slot), uid_text(nodes_[slot])});
}

void Churn::print_pod(std::size_t position, std::string_view type, Streams& streams) const {
  const Replica& pod = pods_[position];
  const Serial workload = workloads_[position / replicas];
  pod_[pod.restarts].print(
      streams.pods, type,
      {workload_name(workload), space_name(workload), uid_text(workload), node_name(nodes_[position % nodes_.size()]),
       fmt::format("{}{:05x}", name_tail_, pod.serial & 0xfffffU), uid_text(pod.serial)});
}

void Churn::describe(std::size_t slot, Streams& streams) const {
  print_node(slot, "ADDED", streams);
  for (std::size_t replica = 0; replica < replicas; ++replica) print_pod(slot * replicas + replica, "ADDED", streams);
}

void Churn::replace_pods(std::size_t first, std::size_t end, std::size_t stride, Serial& renamed, Streams& streams) {
  for (std::size_t position = first; position < end; position += stride) print_pod(position, "DELETED", streams);
  renamed = ++serial_;
  for (std::size_t position = first; position < end; position += stride) {
    pods_[position] = {++serial_};
    print_pod(position, "ADDED", streams);
  }
}

void Churn::step(Streams& streams) {
  const std::size_t position = random_() % pods_.size();
  const auto chance = random_() % 10'000;
  if (chance < 1) {
    const std::size_t slot = position % nodes_.size();
    print_node(slot, "DELETED", streams);
    replace_pods(slot, pods_.size(), nodes_.size(), nodes_[slot], streams);
    print_node(slot, "ADDED", streams);
  } else if (chance < 6) {
    const std::size_t workload = position / replicas;
    replace_pods(workload * replicas, (workload + 1) * replicas, 1, workloads_[workload], streams);
  } else if (chance < 380) {
    replace_pods(position, position + 1, 1, pods_[position].serial, streams);
  } else {
    pods_[position].restarts = (pods_[position].restarts + 1) % restart_counts;
    print_pod(position, "MODIFIED", streams);
  }
}

}  // namespace trimtab::replay
