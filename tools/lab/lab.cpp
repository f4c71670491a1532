#include "tools/lab/lab.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace trimtab::lab {
namespace {

Layout layout_of(const std::vector<Json>& pods) {
  Layout layout;
  for (const Json& pod : pods) ++layout[node_of(pod)];
  return layout;
}

}  // namespace

Json upstream_rules() {
  return Document(R"(
    - {apiGroups: [""], resources: [nodes, namespaces, pods, persistentvolumeclaims], verbs: [get, list, watch]}
    - {apiGroups: [""], resources: [pods], verbs: [delete]}
    - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
    - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, update]}
    - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, watch]}
    - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [get, list, watch]})")
      .value;
}

Lab::Lab(const Options& options) : ControlPlane(options), audit_(audit_log()) {
  if (options.kubelets) kubelets_.emplace(api());
}

void Lab::add_node(const Node& node) { api().create(node_object(node)); }

void Lab::add_nodes(const Words& names) {
  for (const std::string& name : names) add_node({.name = name});
}

void Lab::patch_node(const std::string& name, const Document& patch) { api().patch("/api/v1/nodes/" + name, patch); }

void Lab::taint(const std::string& node, const std::string& key, const std::string& effect) {
  Json patch;
  patch["spec"]["taints"].push_back({{"key", key}, {"effect", effect}});
  patch_node(node, patch);
}

void Lab::untaint(const std::string& node) { patch_node(node, "spec: {taints: null}"); }

void Lab::deploy(const Workload& workload, const std::string& kind) {
  if (!workload.on.empty()) {
    if (kind != "Deployment") throw Error("only a Deployment's pods can be placed by hand");
    place_first_pods(workload);
  }
  const Json owner = api().create(owner_object(kind, workload));
  const std::string app = text(owner, "/spec/template/metadata/labels/app");
  const std::string path = fmt::format("/apis/{}/namespaces/{}/{}s/{}", text(owner, "/apiVersion"), workload.space,
                                       absl::AsciiStrToLower(kind), workload.name);
  // Until the owner's status agrees, the workload still looks as if it were rolling out.
  const auto [wanted, ready] = kind == "Job" ? std::pair("/spec/parallelism", "/status/ready")
                               : kind == "DaemonSet"
                                   ? std::pair("/status/desiredNumberScheduled", "/status/numberReady")
                                   : std::pair("/spec/replicas", "/status/availableReplicas");
  await(fmt::format("the pods of {} {} to be Ready", kind, workload.name), [&] {
    const Json seen = api().get(path);
    const int count = seen.value(Json::json_pointer(ready), 0);
    const bool observed = kind == "Job" || !field(seen, "/status/observedGeneration").is_null();
    return observed && count == seen.value(Json::json_pointer(wanted), 0) && kubelets().ready(app) >= count;
  });
}

/// Controllers adopt what matches them: the ReplicaSet takes these pods, and the Deployment will take the ReplicaSet.
void Lab::place_first_pods(const Workload& workload) {
  const std::string hash = "first";
  Workload first = workload;
  first.patch = {};
  first.metadata.value["labels"]["pod-template-hash"] = hash;
  const std::string app = text(pod_template(first), "/metadata/labels/app");
  const int ready_before = kubelets().ready(app);
  for (std::size_t index = 0; index < workload.on.size(); ++index) {
    Json pod = pod_object(first);
    pod["metadata"]["name"] = fmt::format("{}-{}-{}", workload.name, hash, index);
    pod["spec"]["nodeName"] = workload.on[index];
    api().create(pod);
  }
  await("the first pods of " + workload.name,
        [&] { return kubelets().ready(app) >= ready_before + std::ssize(workload.on); });

  Json set = owner_object("ReplicaSet", first);
  set["metadata"]["name"] = workload.name + "-" + hash;
  set["metadata"]["labels"] = set["spec"]["template"]["metadata"]["labels"];
  set["spec"]["selector"]["matchLabels"]["pod-template-hash"] = hash;
  api().create(set);
  const std::string path = fmt::format("/apis/apps/v1/namespaces/{}/replicasets/{}", workload.space, name_of(set));
  await(name_of(set), [&] { return field(api().get(path), "/status/readyReplicas") == workload.on.size(); });
}

void Lab::add_pod(const Workload& workload) {
  const std::string path = pod_path(api().create(pod_object(workload)));
  await("pod " + workload.name + " to be Ready", [&] { return is_ready(api().get(path)); });
}

void Lab::add_budget(const std::string& workload, const Document& spec) {
  Json budget{{"apiVersion", "policy/v1"}, {"kind", "PodDisruptionBudget"}, {"spec", spec.value}};
  budget["metadata"]["name"] = budget["spec"]["selector"]["matchLabels"]["app"] = workload;
  api().create(budget);
  await("the status of budget " + workload, [&] {
    const Json seen = api().get("/apis/policy/v1/namespaces/default/poddisruptionbudgets/" + workload);
    return field(seen, "/status/observedGeneration") == 1;
  });
}

void Lab::add_namespace(const std::string& name) {
  api().post("/api/v1/namespaces", Json{{"metadata", {{"name", name}}}});
}

std::vector<Json> Lab::pods(const std::string& workload) const {
  Json list = api().get(workload.empty() ? "/api/v1/pods" : "/api/v1/pods?labelSelector=app%3D" + workload);
  std::vector<Json> found;
  for (Json& pod : list["items"]) {
    if (!is_terminating(pod)) found.push_back(std::move(pod));
  }
  return found;
}

Layout Lab::layout(const std::string& workload) const { return layout_of(pods(workload)); }

void Lab::await_layout(const std::string& workload, const Layout& wanted) const {
  const auto reached = [&] {
    const std::vector<Json> found = pods(workload);
    return layout_of(found) == wanted &&
           std::ranges::all_of(found, [](const Json& pod) { return node_of(pod).empty() || is_ready(pod); });
  };
  if (!eventually(reached)) {
    throw Error(fmt::format("'{}' never came to be Ready as {}; it lies as {}", workload, wanted, layout(workload)));
  }
}

void Lab::await_ready(const std::string& workload, int count) const {
  await(fmt::format("{} Ready pods of '{}'", count, workload),
        [&] { return std::ranges::count_if(pods(workload), is_ready) == count; });
}

std::string Lab::token_with(const Document& rules) {
  const std::string name = fmt::format("agent-{}", ++accounts_);
  const std::string rbac = "/apis/rbac.authorization.k8s.io/v1";
  const Json named{{"metadata", {{"name", name}}}};
  api().post("/api/v1/namespaces/default/serviceaccounts", named);
  // The extra rule grants nothing of use. It shows when the authorizer has heard of the role.
  Json role = named;
  role["rules"] = rules.value;
  role["rules"].push_back(Document("{nonResourceURLs: [/lab], verbs: [get]}").value);
  api().post(rbac + "/clusterroles", role);
  api().post(rbac + "/clusterrolebindings", merged(named, fmt::format(R"(
    roleRef: {{kind: ClusterRole, name: {0}}}
    subjects: [{{kind: ServiceAccount, namespace: default, name: {0}}}])",
                                                                      name)));
  const std::string review = fmt::format(
      "spec: {{user: 'system:serviceaccount:default:{}', nonResourceAttributes: {{path: /lab, verb: get}}}}", name);
  await("the role " + name, [&] {
    return field(api().post("/apis/authorization.k8s.io/v1/subjectaccessreviews", review), "/status/allowed") == true;
  });
  return token_of("default", name);
}

std::string Lab::token_of(const std::string& space, const std::string& account) const {
  const std::string path = fmt::format("/api/v1/namespaces/{}/serviceaccounts/{}/token", space, account);
  return text(api().post(path, "spec: {expirationSeconds: 86400}"), "/status/token");
}

Agent& Lab::start(const Launch& launch) {
  if (kubelets_) kubelets_->reset_records();
  return agents_.emplace_back(launch, files(), kubeconfig(launch.token.empty() ? agent_token() : launch.token));
}

std::vector<Request> Lab::evictions() {
  std::vector<Request> removals;
  std::ranges::copy_if(requests(), std::back_inserter(removals), &Request::removed_pod);
  std::ranges::sort(removals, {}, &Request::arrived);
  return removals;
}

}  // namespace trimtab::lab
