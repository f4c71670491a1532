#include "tools/lab/kubelets.hpp"

#include "tools/lab/objects.hpp"

namespace trimtab::lab {

Kubelets::Kubelets(const Api& api)
    : api_(api),
      worker_([this](const std::stop_token& stop) { work(stop); }),
      watch_(api.watch("/api/v1/pods", [this](const std::string& type, const Json& pod) { observe(type, pod); })) {}

Kubelets::~Kubelets() = default;

void Kubelets::set_delays(Duration start, Duration stop) {
  const std::scoped_lock lock(mutex_);
  start_delay_ = start;
  stop_delay_ = stop;
}

void Kubelets::reset_records() {
  const std::scoped_lock lock(mutex_);
  lowest_.clear();
  for (const auto& [workload, pods] : ready_) lowest_[workload] = static_cast<int>(pods.size());
  landings_.clear();
}

int Kubelets::lowest_ready(const std::string& workload) const {
  const std::scoped_lock lock(mutex_);
  return lowest_.contains(workload) ? lowest_.at(workload) : 0;
}

int Kubelets::ready(const std::string& workload) const {
  const std::scoped_lock lock(mutex_);
  return ready_.contains(workload) ? static_cast<int>(ready_.at(workload).size()) : 0;
}

std::vector<Landing> Kubelets::landings() const {
  const std::scoped_lock lock(mutex_);
  return landings_;
}

void Kubelets::observe(const std::string& type, const Json& pod) {
  const std::string uid = text(pod, "/metadata/uid");
  const std::string workload = workload_of(pod);
  const bool gone = type == "DELETED";
  const std::scoped_lock lock(mutex_);

  std::set<std::string>& ready = ready_[workload];
  if (!gone && is_ready(pod)) {
    ready.insert(uid);
  } else {
    ready.erase(uid);
  }
  lowest_[workload] = std::min(lowest_[workload], static_cast<int>(ready.size()));

  // Both requests name the UID, since a StatefulSet gives the name to another pod.
  if (gone) {
    bound_.erase(uid);
    stopping_.erase(uid);
  } else if (is_terminating(pod)) {
    if (!stopping_.insert(uid).second) return;
    const Json options{{"gracePeriodSeconds", 0}, {"preconditions", {{"uid", uid}}}};
    chores_.emplace(now() + stop_delay_, Chore{"DELETE", pod_path(pod), options});
  } else if (!node_of(pod).empty() && bound_.insert(uid).second && text(pod, "/status/phase") == "Pending") {
    landings_.push_back({.at = now(), .pod = name_of(pod), .workload = workload, .node = node_of(pod)});
    const Time due = now() + start_delay_;
    const Json patch{{"metadata", {{"uid", uid}}}, {"status", running_status(pod, due)}};
    chores_.emplace(due, Chore{"PATCH", pod_path(pod) + "/status", patch});
  }
  changed_.notify_one();
}

void Kubelets::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !chores_.empty(); }) && !stop.stop_requested()) {
    if (const Time due = chores_.begin()->first; due > now()) {
      changed_.wait_until(lock, stop, due, [&] { return chores_.begin()->first < due; });
      continue;
    }
    Chore chore = std::move(chores_.extract(chores_.begin()).mapped());
    lock.unlock();
    const int status = api_.send(chore.method, chore.path, chore.body).status;
    lock.lock();
    if (status == 0 || status == 429 || status >= 500) chores_.emplace(now() + 200ms, std::move(chore));
  }
}

}  // namespace trimtab::lab
