#include "tools/programs/bench/stimuli.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include <fmt/format.h>

namespace trimtab::lab {
namespace {

/// Long enough for a periodic tool's slowest cycle.
constexpr Duration longest_reaction = 15min;

}  // namespace

Stimuli::Stimuli(Lab& lab, const Population& population)
    : lab_(lab),
      drainable_(population.drainable.begin(), population.drainable.end()),
      resident_(population.resident),
      newcomers_(population.newcomers) {}

void Stimuli::pause(Duration least) { std::this_thread::sleep_for(least + Duration(random_() % 1'000'000)); }

Duration Stimuli::provoke(Agent& agent) {
  const std::string node = drainable_.front();
  drainable_.pop_front();
  pause(500ms);
  lab_.clear_requests();
  const Time began = now();
  lab_.taint(node);
  std::this_thread::sleep_for(30ms);  // Keeps our polling out of a fast reaction's way.
  agent.await("an eviction from " + node, [&] { return !lab_.evictions().empty(); }, longest_reaction);
  lab_.untaint(node);
  await("the evictions to end", [&] { return now() - lab_.evictions().back().arrived > 300ms; }, longest_reaction);
  const std::optional<Time> first = replace_evicted_pods(node);
  if (!first || *first < began) throw Error("the evictions were not caused by the taint:\n" + agent.log());
  return *first - began;
}

/// The successors go to a new twin of the node, where they break no rule that they kept before.
std::optional<Time> Stimuli::replace_evicted_pods(const std::string& node) {
  const Api& api = lab_.api();
  Json twin = api.get("/api/v1/nodes/" + node);
  const std::string twin_name = fmt::format("twin-{}", ++stand_ins_);
  twin["metadata"] = {{"name", twin_name}, {"labels", twin["metadata"]["labels"]}};
  twin["metadata"]["labels"]["kubernetes.io/hostname"] = twin_name;
  api.create(twin);
  drainable_.push_back(twin_name);

  std::optional<Time> first;
  for (const Request& eviction : lab_.evictions()) {
    const Json pod = evicted_pod(eviction);
    if (pod.is_null()) continue;
    if (node_of(pod) == node) {
      first = first.value_or(eviction.arrived);
    } else {
      ++bystanders_;
    }
    replace(pod, node_of(pod) == node ? twin_name : node_of(pod));
  }
  return first;
}

Json Stimuli::evicted_pod(const Request& eviction) const {
  const Reply found =
      lab_.api().send("GET", fmt::format("/api/v1/namespaces/{}/pods/{}", eviction.space, eviction.name));
  if (found.status == 404) return {};
  Json pod = Json::parse(found.body);
  return is_terminating(pod) ? pod : Json();
}

void Stimuli::replace(Json pod, const std::string& node) const {
  const Api& api = lab_.api();
  api.remove(pod_path(pod), "gracePeriodSeconds: 0");
  for (const char* key : {"uid", "resourceVersion", "managedFields", "deletionTimestamp", "deletionGracePeriodSeconds"})
    pod["metadata"].erase(key);
  if (text(pod, "/metadata/ownerReferences/0/kind") != "StatefulSet") {
    pod["metadata"].emplace("generateName", name_of(pod) + "-");
    pod["metadata"].erase("name");
  }
  pod["spec"]["nodeName"] = node;
  api.patch(pod_path(api.create(pod)) + "/status", Json{{"status", running_status(pod, now())}});
}

Duration Stimuli::provoke(Agent& agent, const Probe& probe) {
  const std::string id = fmt::format("probe-{}", ++stand_ins_);
  Rig rig(lab_, probe, id);
  // Longer than balancing waits for quiet, and than the rounding of a pod's age.
  pause(1100ms);
  const Duration delay = rig.trigger(agent);
  // A move keeps its slot until its replacement is Ready.
  for (const Request& eviction : lab_.evictions()) {
    const Json pod = eviction.name.starts_with(id + "-") ? evicted_pod(eviction) : Json();
    if (!pod.is_null()) replace(pod, id + (node_of(pod).ends_with("-a") ? "-b" : "-a"));
  }
  return delay;
}

int Stimuli::land_on_newcomers() {
  const std::vector<Request> evictions = lab_.evictions();
  lab_.clear_requests();
  int landed = 0;
  for (const Request& eviction : evictions) {
    const Json pod = evicted_pod(eviction);
    if (pod.is_null()) continue;
    const Json home = lab_.api().get("/api/v1/nodes/" + node_of(pod));
    const Words& nodes = newcomers_.at(text(home, "/metadata/labels/topology.kubernetes.io~1zone"));
    replace(pod, nodes[random_() % nodes.size()]);
    ++landed;
  }
  return landed;
}

std::vector<Duration> Stimuli::provoke_bare_client(int samples) {
  Endpoint endpoint = lab_.api().endpoint();
  endpoint.token = lab_.agent_token();
  const Api client(endpoint);
  const std::string node = drainable_.front();
  const std::string path = pod_path(resident_.at(0));
  Json eviction = Document("{apiVersion: policy/v1, kind: Eviction}").value;
  eviction["metadata"]["name"] = name_of(resident_.at(0));
  client.get(path);  // Opens the connection.

  std::atomic<bool> watching = false;
  const Api::Watch watch =
      client.watch("/api/v1/nodes?fieldSelector=metadata.name%3D" + node, [&](auto&, const Json& seen) {
        watching = true;
        if (!field(seen, "/spec/taints").is_null()) client.send("POST", path + "/eviction?dryRun=All", eviction);
      });
  await("the watch of " + node, [&] { return watching.load(); });

  std::vector<Duration> delays;
  while (std::ssize(delays) < samples) {
    std::this_thread::sleep_for(500ms);
    lab_.clear_requests();
    const Time began = now();
    lab_.taint(node);
    std::this_thread::sleep_for(30ms);
    await("the bare client's eviction", [&] { return !lab_.requests().empty(); });
    delays.push_back(lab_.requests().front().arrived - began);
    lab_.untaint(node);
  }
  return delays;
}

/// Half of the updates change a field that deschedulers read, and half one that they do not.
void Stimuli::update_pods(int count) {
  lab_.store([&](const Store& store) {
    for (int done = 0; done < count; ++done, ++updates_) {
      Json& pod = resident_[updates_ % resident_.size()];
      if (updates_ % 2 == 0) {
        Json& restarts = pod["status"]["containerStatuses"][0]["restartCount"];
        restarts = (restarts.get<int>() + 1) % 50;
      } else {
        pod["metadata"]["annotations"]["example.com/heartbeat"] = std::to_string(updates_);
      }
      store(pod);
    }
  });
}

double Stimuli::churn(int rate, const std::stop_token& stop) {
  const Time began = now();
  const std::size_t before = updates_;
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(10ms);
    const double owed = rate * to_seconds(now() - began) - static_cast<double>(updates_ - before);
    // One etcd transaction may name a pod only once.
    update_pods(std::min({static_cast<int>(owed), rate / 10, static_cast<int>(resident_.size())}));
  }
  return static_cast<double>(updates_ - before) / to_seconds(now() - began);
}

void Stimuli::force_relist(Agent& agent) {
  lab_.stop_api_server();
  lab_.clear_requests();
  update_pods(2);
  lab_.start_api_server();
  const auto listed = [&] {
    return std::ranges::any_of(lab_.requests(), [](const Request& request) {
      return request.verb == "list" && request.resource == "pods" && request.status == 200;
    });
  };
  agent.await("the pods to be listed again", listed, longest_reaction);
  provoke(agent);
}

}  // namespace trimtab::lab
