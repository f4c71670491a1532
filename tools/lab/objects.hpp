#pragma once

#include <string>

#include "tools/lab/json.hpp"
#include "tools/lab/system.hpp"

namespace trimtab::lab {

/// A Ready node with room for 110 pods.
struct Node {
  std::string name;
  std::string cpu = "8";
  std::string memory = "32Gi";
  std::string zone = "east";
  Document labels;
  /// Merged into the finished object.
  Document patch;
};

/// Pods labelled `app: <name>` with one container, "main", and whatever owns them.
struct Workload {
  std::string name;
  int replicas = 1;
  /// For a Deployment or a bare pod: the node of each first pod, bypassing the scheduler. Overrides `replicas`.
  Words on;
  std::string cpu = "100m";
  std::string memory = "64Mi";
  std::string space = "default";
  /// Merged into the pods' metadata, their spec, their container, and the finished object.
  Document metadata;
  Document spec;
  Document container;
  Document patch;
};

Json node_object(const Node& node);
Json pod_template(const Workload& workload);
Json pod_object(const Workload& workload);
/// `kind` is Deployment, ReplicaSet, StatefulSet, DaemonSet or Job.
Json owner_object(const std::string& kind, const Workload& workload);
/// What a kubelet reports for a pod whose containers have all been up since `since`.
Json running_status(const Json& pod, Time since);
/// What the scheduler reports for a pod that it has found no node for.
Json unschedulable_status(Time since);
/// A CustomResourceDefinition of Koordinator's NodeMetric that accepts any fields.
Json node_metric_definition();

std::string name_of(const Json& object);
/// "" while the pod is not bound.
std::string node_of(const Json& pod);
/// The pod's `app` label.
std::string workload_of(const Json& pod);
/// Such as "/api/v1/namespaces/default/pods/web-0".
std::string pod_path(const Json& pod);
bool is_terminating(const Json& object);
/// Ready and not terminating.
bool is_ready(const Json& pod);

}  // namespace trimtab::lab
