#pragma once

#include <optional>
#include <vector>

#include "core/budgets/migration_limits.hpp"
#include "core/engine/registry.hpp"
#include "core/engine/setup.hpp"

namespace trimtab {

class JobBook;
class Surge;

/// Every rule that can keep a pod in place wherever it would land.
class Gates final : private ClusterObserver {
 public:
  struct Request {
    const Profile& profile;
    MoveKind kind;
    Symbol strategy;
    std::optional<std::uint32_t> strategy_limit;
    std::optional<std::uint32_t> node_limit;
    const MigrationJob* job = nullptr;
  };

  Gates(Cluster& cluster, const Tracker& tracker, const History& history, const Surge& surge, const JobBook& jobs);
  Gates(const Gates&) = delete;
  Gates& operator=(const Gates&) = delete;
  ~Gates() override;

  /// Fails if a plugin's filter is unknown or rejects its arguments.
  Result<> configure(SetupPtr setup);
  /// What happened before this time was not recorded, and can only be guessed from the pods' ages.
  void set_amnesia(std::optional<Time> before) { amnesia_ = before; }
  /// Call when moves have advanced.
  void invalidate() { health_.clear(); }

  std::optional<Obstacle> check(const Pod& pod, const Request& request, Time now);
  std::optional<Obstacle> protection(const Pod& pod, const Profile& profile, Time now) const;
  std::optional<Obstacle> check_limits(const Pod& pod, const Request& request, Time now) const;
  /// How the pod would be removed and replaced.
  MoveRecord describe(const PodPtr& pod, const Request& request, Time now) const;
  /// Call before the move starts.
  void charge(const Pod& pod, const Profile& profile, Time now);

 private:
  void pod_changed(const Pod* before, const Pod* after) override;
  void object_changed(const Change& /*change*/) override { invalidate(); }

  Health health(Uid workload);
  std::optional<Obstacle> check_own_state(const Pod& pod, MoveKind kind) const;
  std::optional<Obstacle> check_jobs(const Pod& pod, const Request& request) const;
  std::optional<Obstacle> check_guesses(const Pod& pod);
  std::optional<Obstacle> check_windows(const Pod& pod, Time now) const;
  std::optional<Obstacle> check_history(const Pod& pod, MoveKind kind, Time now) const;

  std::optional<Obstacle> check_workload(const Pod& pod, const Request& request, Time now);
  /// An annotation of the pod, else of its workload.
  const Symbol* annotation(const Pod& pod, const Symbol& key) const;
  bool wants_surge(const Pod& pod, const Request& request) const;

  Cluster& cluster_;
  const Tracker& tracker_;
  const History& history_;
  const Surge& surge_;
  const JobBook& jobs_;
  SetupPtr setup_;
  absl::flat_hash_map<const Profile*, std::vector<PodFilter>> filters_;
  MigrationLimits migration_limits_;
  std::optional<Time> amnesia_;
  absl::flat_hash_map<Uid, Health> health_;
  /// Pods that someone is evacuating in the background.
  absl::flat_hash_set<Uid> evacuating_;
};

}  // namespace trimtab
