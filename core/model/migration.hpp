#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/meta.hpp"
#include "core/model/pod.hpp"

// Koordinator's custom resources for moving pods.
namespace trimtab {

enum class JobPhase : std::uint8_t { pending, running, succeeded, failed, aborted };

struct JobCondition {
  std::string type;
  bool met = false;
  std::string reason;
  Stamp since;

  bool operator==(const JobCondition&) const = default;
};

struct JobStatus {
  JobPhase phase = JobPhase::pending;
  std::string reason;
  std::string message;
  std::vector<JobCondition> conditions;
  Symbol source;
  Symbol destination;
  /// The name of the pod's replacement.
  std::string replacement;

  bool is_final() const { return phase != JobPhase::pending && phase != JobPhase::running; }
  bool operator==(const JobStatus&) const = default;
};

/// A PodMigrationJob.
struct MigrationJob : Meta {
  Symbol pod_namespace;
  std::string pod_name;
  /// Unset until the job is pinned to a pod.
  Uid pod;
  Labels labels;
  Labels annotations;
  Stamp created;
  /// Unset: the profile's default mode.
  std::optional<bool> reservation_first;
  /// Zero is no timeout.
  Duration ttl{};
  bool paused = false;
  std::optional<std::int64_t> grace_period_seconds;
  std::string propagation_policy;
  /// The Reservation that it uses, once it has one.
  Symbol reservation;
  bool has_reservation_template = false;
  JobStatus status;

  Time expiry() const { return ttl == Duration::zero() ? never : created.time() + ttl; }
  bool operator==(const MigrationJob&) const = default;
};

struct Reservation : Meta {
  enum class State : std::uint8_t { pending, available, consumed, failed };

  State state = State::pending;
  Symbol node;
  bool unschedulable = false;

  bool operator==(const Reservation&) const = default;
};

}  // namespace trimtab
