#include "tools/programs/bench/shapes.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include <fmt/format.h>

#include "tools/lab/lab.hpp"
#include "tools/lab/specimens.hpp"

namespace trimtab::lab {
namespace {

using Upset = Shape::Upset;

constexpr int pods_per_node = 30;
constexpr int zones = 3;
constexpr std::size_t most_resident_pods = 2000;
constexpr const char* gpu = "example.com/gpu";

constexpr auto all_shapes = std::to_array<Shape>({
    {.name = "uniform"},
    {.name = "long-tail", .sizes = Shape::Sizes::long_tailed},
    {.name = "one-namespace", .namespaces = 1},
    {.name = "stateful", .sizes = Shape::Sizes::tiny},
    {.name = "affinity", .constrained = true},
    {.name = "gpu", .gpus = true},
    {.name = "nearly-full", .fill = 0.94},
    {.name = "pending", .pending_per_node = 6},
    {.name = "grown", .upset = Upset::growth},
    {.name = "tainted-zone", .upset = Upset::tainted_zone},
});

std::string node_name(int index) { return fmt::format("node-{}", index); }
std::string zone_name(int node) { return fmt::format("zone-{}", node % zones); }
bool is_drainable(int node) { return node % 10 != 9; }

class Populator {
 public:
  Populator(const Shape& shape, int nodes, const Specimens& specimens, const Store& store)
      : shape_(shape), specimens_(specimens), store_(store), loads_(static_cast<std::size_t>(nodes)) {}

  Population run() {
    const int nodes = static_cast<int>(loads_.size());
    for (int space = 0; space < shape_.namespaces; ++space) {
      Json object = Document("{apiVersion: v1, kind: Namespace, status: {phase: Active}}").value;
      store_(identify(object, fmt::format("team-{}", space)));
    }
    int workload = 0;
    while (made_.pods < nodes * pods_per_node) add_workload(workload++, 0);
    while (made_.pods < nodes * (pods_per_node + shape_.pending_per_node)) add_workload(workload++, 500'000);
    for (const int wanted = made_.pods + nodes / 50; shape_.upset == Upset::large_pods && made_.pods < wanted;)
      add_workload(workload++, 1200 + 100 * below(8));
    for (int node = 0; node < nodes; ++node) add_node(node, loads_[static_cast<std::size_t>(node)]);
    for (int added = nodes; shape_.upset == Upset::growth && added < nodes + nodes / 10; ++added) {
      add_node(added, {.millicores = 10'000});
      made_.newcomers[zone_name(added)].push_back(node_name(added));
    }
    return std::move(made_);
  }

 private:
  struct Load {
    int millicores = 0;
    int gpus = 0;
  };

  int below(int bound) { return static_cast<int>(random_() % static_cast<unsigned>(bound)); }

  Json& identify(Json& object, const std::string& name) {
    Json& metadata = object["metadata"];
    metadata["name"] = name;
    metadata["uid"] = fmt::format("{:08x}-0000-4000-8000-{:012x}", random_(), random_());
    metadata["creationTimestamp"] = timestamp(born_);
    return object;
  }

  int draw_replicas(const std::string& kind) {
    // No more than half of the nodes, so that replicas need not share one.
    const int most = static_cast<int>(loads_.size()) / 2;
    if (kind != "ReplicaSet") return kind == "Job" ? 1 : 3;
    return std::min(most, shape_.sizes == Shape::Sizes::long_tailed ? 2000 / (1 + below(1000)) : 30);
  }

  Json constraints(int index, const std::string& name) const {
    if (!shape_.constrained && index % 3 != 0) return Json::object();
    const std::string own = fmt::format("labelSelector: {{matchLabels: {{app: {}}}}}", name);
    std::string yaml = fmt::format(
        "topologySpreadConstraints: [{{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, "
        "whenUnsatisfiable: DoNotSchedule, {}}}]",
        own);
    if (shape_.constrained) {
      yaml += fmt::format(R"(
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: kubernetes.io/hostname, {}}}]
  podAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
    - weight: 50
      podAffinityTerm: {{topologyKey: kubernetes.io/hostname, labelSelector: {{matchLabels: {{app: app-{}}}}}}})",
                          own, index + shape_.namespaces);
    }
    return Document(yaml).value;
  }

  /// Stores an owner of `child`, in good health, and makes it the controller.
  Json add_owner(const std::string& kind, const std::string& name, const Workload& workload, Json& child) {
    Json owner = owner_object(kind, workload);
    identify(owner, name)["metadata"]["generation"] = 1;
    owner["metadata"]["labels"] = workload.metadata.value["labels"];
    for (const char* count : {"replicas", "readyReplicas", "availableReplicas", "updatedReplicas", "active", "ready"}) {
      owner["status"][count] = workload.replicas;  // The API server drops those that a kind does not have.
    }
    owner["status"]["observedGeneration"] = 1;
    child["metadata"]["ownerReferences"] = Json::array({{{"apiVersion", owner["apiVersion"]},
                                                         {"kind", kind},
                                                         {"name", name},
                                                         {"uid", owner["metadata"]["uid"]},
                                                         {"controller", true}}});
    return owner;
  }

  /// If `waiting_for` is not zero, the pods ask for that many millicores and have found no node.
  void add_workload(int index, int waiting_for) {
    const bool pending = waiting_for > 0;
    const std::string name = fmt::format("app-{}", index);
    const std::string kind = shape_.sizes != Shape::Sizes::tiny ? "ReplicaSet" : index % 2 == 0 ? "StatefulSet" : "Job";
    const Load size{.millicores = pending ? waiting_for : 100 + 50 * below(9), .gpus = shape_.gpus && index % 7 == 0};

    Json pod = merged(specimens_.pod, Json{{"spec", constraints(index, name)}});
    Json& metadata = pod["metadata"];
    metadata["namespace"] = fmt::format("team-{}", index % shape_.namespaces);
    metadata["generateName"] = name + "-";
    metadata["labels"]["app"] = name;
    metadata["labels"].erase("pod-template-hash");
    if (kind == "ReplicaSet") metadata["labels"]["pod-template-hash"] = fmt::format("{:08x}", random_());
    Json& container = pod["spec"]["containers"][0];
    container["image"] = "example.com/" + name + ":1";
    container["resources"]["requests"] = {{"cpu", fmt::format("{}m", size.millicores)},
                                          {"memory", fmt::format("{}Mi", 128 << below(4))}};
    if (size.gpus > 0) container["resources"]["requests"][gpu] = container["resources"]["limits"][gpu] = "1";
    pod["spec"].erase("nodeName");
    if (kind == "Job") pod["spec"]["restartPolicy"] = "Never";
    pod["status"] = pending ? unschedulable_status(born_) : running_status(pod, born_);

    const Workload workload{.name = name,
                            .replicas = pending && shape_.upset == Upset::large_pods ? 2 : draw_replicas(kind),
                            .space = metadata["namespace"],
                            .metadata = Json{{"labels", metadata["labels"]}},
                            .spec = pod["spec"]};
    const std::string hash = text(pod, "/metadata/labels/pod-template-hash");
    Json owner = add_owner(kind, hash.empty() ? name : name + "-" + hash, workload, pod);
    if (kind == "ReplicaSet") store_(add_owner("Deployment", name, workload, owner));
    store_(owner);

    std::set<int> taken;
    for (int replica = 0; replica < workload.replicas; ++replica, ++made_.pods) {
      identify(pod, fmt::format("{}-{}", name_of(owner), replica));
      if (!pending) place(pod, size, (index + replica) % zones, taken);
      if (!pending && shape_.upset == Upset::lost_zone && (index + replica) % zones == 0) {
        store_with_replacement(pod);
      } else {
        store_(pod);
      }
    }
  }

  void store_with_replacement(Json pod) {
    store_(merged(pod, Json{{"metadata", {{"deletionTimestamp", timestamp()}}}}));
    identify(pod, name_of(pod) + "-new")["spec"].erase("nodeName");
    pod["status"] = {{"phase", "Pending"}};
    store_(pod);
  }

  bool is_sparse(int node) const { return shape_.upset == Upset::scale_down && node % 10 == 0; }

  double fill() const {
    return shape_.upset == Upset::growth ? 0.99 : shape_.upset == Upset::large_pods ? 0.94 : shape_.fill;
  }

  void place(Json& pod, const Load& size, int zone, std::set<int>& taken) {
    int node = 0;
    do {
      node = below(static_cast<int>(loads_.size()));
    } while (node % zones != zone || (is_sparse(node) && below(6) > 0) || !taken.insert(node).second);
    Load& load = loads_[static_cast<std::size_t>(node)];
    load.millicores += size.millicores;
    load.gpus += size.gpus;
    pod["spec"]["nodeName"] = node_name(node);
    made_.tenants[node_name(node)].push_back({text(pod, "/metadata/namespace"), name_of(pod)});
    if (!is_drainable(node) && made_.resident.size() < most_resident_pods) made_.resident.push_back(pod);
  }

  /// A node is sized to its load, which keeps every shape at its stated fill.
  void add_node(int index, const Load& load) {
    Json node = specimens_.node;
    Json& labels = identify(node, node_name(index))["metadata"]["labels"];
    labels["kubernetes.io/hostname"] = node_name(index);
    labels["topology.kubernetes.io/zone"] = zone_name(index);
    Json& room = node["status"]["allocatable"];
    room["cpu"] = fmt::format("{:.0f}m", std::max(load.millicores, is_sparse(index) ? 10'000 : 1000) / fill());
    if (shape_.gpus) room[gpu] = std::to_string(load.gpus + 2);
    node["status"]["capacity"] = room;
    if (shape_.upset == Upset::lost_zone && index % zones == 0) {
      node = merged(node, R"(
        spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]}
        status: {conditions: [{type: Ready, status: Unknown}]})");
    }
    if (shape_.upset == Upset::tainted_zone && index % zones == 0) {
      node["spec"] = Document("taints: [{key: example.com/zone-closed, effect: NoSchedule}]").value;
    }
    store_(node);
    if (is_drainable(index)) made_.drainable.push_back(node_name(index));
  }

  const Shape& shape_;
  const Specimens& specimens_;
  const Store& store_;
  const Time born_ = now() - 24h;
  std::mt19937 random_{1};
  std::vector<Load> loads_;
  Population made_;
};

}  // namespace

std::span<const Shape> shapes() { return all_shapes; }

Specimens collect_specimens() {
  Lab lab;
  lab.add_node(typical_node("specimen"));
  lab.deploy(typical_service("specimen"));
  Specimens found{.pod = lab.api().get(pod_path(lab.pods().at(0))), .node = lab.api().get("/api/v1/nodes/specimen")};
  found.pod["metadata"].erase("resourceVersion");
  found.node["metadata"].erase("resourceVersion");
  return found;
}

Population populate(const Shape& shape, int nodes, const Specimens& specimens, const Store& store) {
  return Populator(shape, nodes, specimens, store).run();
}

}  // namespace trimtab::lab
