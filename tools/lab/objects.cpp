#include "tools/lab/objects.hpp"

#include <algorithm>

namespace trimtab::lab {
namespace {

Json true_condition(const std::string& type, Time since) {
  return {{"type", type}, {"status", "True"}, {"lastTransitionTime", timestamp(since)}};
}

Json headed(const std::string& version, const std::string& kind, const Workload& workload) {
  return {
      {"apiVersion", version}, {"kind", kind}, {"metadata", {{"name", workload.name}, {"namespace", workload.space}}}};
}

}  // namespace

Json node_object(const Node& node) {
  Json object{{"apiVersion", "v1"}, {"kind", "Node"}};
  object["metadata"]["name"] = node.name;
  object["metadata"]["labels"] = merged(Json{{"kubernetes.io/hostname", node.name},
                                             {"kubernetes.io/os", "linux"},
                                             {"topology.kubernetes.io/zone", node.zone}},
                                        node.labels);
  Json& status = object["status"];
  status["allocatable"] = {{"cpu", node.cpu}, {"memory", node.memory}, {"pods", "110"}};
  status["conditions"].push_back(true_condition("Ready", now() - 24h));
  object = merged(std::move(object), node.patch);
  object["status"].emplace("capacity", object["status"]["allocatable"]);
  return object;
}

Json pod_template(const Workload& workload) {
  Json container{{"name", "main"}, {"image", "example.com/" + workload.name + ":1"}};
  container["resources"]["requests"] = {{"cpu", workload.cpu}, {"memory", workload.memory}};
  Json metadata, spec;
  metadata["labels"]["app"] = workload.name;
  spec["containers"].push_back(merged(std::move(container), workload.container));
  return {{"metadata", merged(metadata, workload.metadata)}, {"spec", merged(spec, workload.spec)}};
}

Json pod_object(const Workload& workload) {
  Json pod = merged(headed("v1", "Pod", workload), pod_template(workload));
  if (!workload.on.empty()) pod["spec"]["nodeName"] = workload.on.front();
  return merged(std::move(pod), workload.patch);
}

Json owner_object(const std::string& kind, const Workload& workload) {
  Json owner = headed(kind == "Job" ? "batch/v1" : "apps/v1", kind, workload);
  Json& spec = owner["spec"];
  spec["template"] = pod_template(workload);
  const int replicas = workload.on.empty() ? workload.replicas : static_cast<int>(workload.on.size());
  if (kind == "Job") {
    spec["parallelism"] = spec["completions"] = replicas;
    spec["template"]["spec"].emplace("restartPolicy", "Never");
  } else {
    spec["selector"]["matchLabels"]["app"] = field(spec, "/template/metadata/labels/app");
    if (kind != "DaemonSet") spec["replicas"] = replicas;
  }
  return merged(std::move(owner), workload.patch);
}

Json running_status(const Json& pod, Time since) {
  Json status{{"phase", "Running"}, {"startTime", timestamp(since)}};
  for (const char* type : {"PodScheduled", "Initialized", "ContainersReady", "Ready"}) {
    status["conditions"].push_back(true_condition(type, since));
  }
  for (const Json& container : field(pod, "/spec/containers")) {
    Json state{
        {"name", container["name"]}, {"image", container["image"]}, {"imageID", ""}, {"ready", true}, {"started", true},
        {"restartCount", 0}};
    state["state"]["running"]["startedAt"] = timestamp(since);
    status["containerStatuses"].push_back(std::move(state));
  }
  return status;
}

Json unschedulable_status(Time since) {
  Json status =
      Document("{phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}").value;
  status["conditions"][0]["lastTransitionTime"] = timestamp(since);
  return status;
}

Json node_metric_definition() {
  return Document(R"(
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: nodemetrics.slo.koordinator.sh}
    spec:
      group: slo.koordinator.sh
      scope: Cluster
      names: {kind: NodeMetric, plural: nodemetrics}
      versions: [{name: v1alpha1, served: true, storage: true,
                  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}])")
      .value;
}

std::string name_of(const Json& object) { return text(object, "/metadata/name"); }
std::string node_of(const Json& pod) { return text(pod, "/spec/nodeName"); }
std::string workload_of(const Json& pod) { return text(pod, "/metadata/labels/app"); }

std::string pod_path(const Json& pod) {
  return "/api/v1/namespaces/" + text(pod, "/metadata/namespace") + "/pods/" + name_of(pod);
}

bool is_terminating(const Json& object) { return !field(object, "/metadata/deletionTimestamp").is_null(); }

bool is_ready(const Json& pod) {
  const Json& conditions = field(pod, "/status/conditions");
  return !is_terminating(pod) && std::any_of(conditions.begin(), conditions.end(), [](const Json& condition) {
    return condition["type"] == "Ready" && condition["status"] == "True";
  });
}

}  // namespace trimtab::lab
