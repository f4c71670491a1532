#include "adapters/kube/writes/jobs.hpp"

#include <array>

#include "adapters/http/url.hpp"
#include "adapters/kube/writes/documents.hpp"
#include "core/model/kind.hpp"
#include "core/text/duration.hpp"
#include "core/text/timestamp.hpp"

namespace trimtab::kube {
namespace {

using Deliver = std::function<void(const http::Reply&)>;

constexpr const char* koordinator_api = "scheduling.koordinator.sh/v1alpha1";

std::string koordinator_path(Kind kind, const std::string& name = {}) {
  return std::string("/apis/") + koordinator_api + '/' + std::string(info(kind).resource) +
         (name.empty() ? "" : '/' + http::escape(name));
}

Json job_object(const MigrationJob& job) {
  Json object{{"apiVersion", koordinator_api},
              {"kind", "PodMigrationJob"},
              {"metadata", {{"name", job.name.str()}, {"labels", {{"app.kubernetes.io/created-by", "trimtab"}}}}},
              {"spec",
               {{"podRef", {{"namespace", job.pod_namespace.str()}, {"name", job.pod_name}, {"uid", job.pod.str()}}},
                {"mode", job.reservation_first.value_or(false) ? "ReservationFirst" : "EvictDirectly"}}}};
  for (const auto& [key, value] : job.annotations) object["metadata"]["annotations"][key.str()] = value.str();
  Json& spec = object["spec"];
  if (job.ttl != Duration::zero()) spec["ttl"] = format_duration(job.ttl);
  if (job.grace_period_seconds) spec["deleteOptions"]["gracePeriodSeconds"] = *job.grace_period_seconds;
  if (!job.propagation_policy.empty()) spec["deleteOptions"]["propagationPolicy"] = job.propagation_policy;
  return object;
}

Json status_object(const JobStatus& status, const MigrationJob& job) {
  static constexpr std::array phases{"Pending", "Running", "Succeeded", "Failed", "Aborted"};
  Json conditions = Json::array();
  for (const JobCondition& condition : status.conditions) {
    conditions.push_back({{"type", condition.type},
                          {"status", condition.met ? "True" : "False"},
                          {"reason", condition.reason},
                          {"lastTransitionTime", format_timestamp(condition.since.time())}});
  }
  const std::string step = status.conditions.empty() ? "" : status.conditions.back().type;
  Json object{{"phase", phases.at(static_cast<std::size_t>(status.phase))},
              {"status", status.phase == JobPhase::succeeded ? "Complete" : step},
              {"reason", status.reason},
              {"message", status.message},
              {"conditions", conditions},
              {"sourceNodeName", status.source.str()},
              {"nodeName", status.destination.str()}};
  if (!status.replacement.empty())
    object["podRef"] = {{"namespace", job.pod_namespace.str()}, {"name", status.replacement}};
  return object;
}

/// Room for a pod like this one on any other node, which only a pod of its controller may take.
Json reservation_object(const MigrationJob& job, const Json& pod) {
  Json spec = value_at(pod, "/spec", Json::object());
  const Json elsewhere{{"key", "metadata.name"}, {"operator", "NotIn"}, {"values", {text_at(pod, "/spec/nodeName")}}};
  spec.erase("nodeName");
  // Placement reads none of these, and a Reservation can be read cluster-wide.
  for (const char* list : {"containers", "initContainers"}) {
    if (!spec.contains(list)) continue;
    for (Json& container : spec[list]) {
      for (const char* key :
           {"env", "envFrom", "command", "args", "lifecycle", "livenessProbe", "readinessProbe", "startupProbe"})
        container.erase(key);
    }
  }
  spec.erase("ephemeralContainers");
  Json& terms = spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"];
  if (terms.empty()) terms.push_back(Json::object());
  for (Json& term : terms) term["matchFields"].push_back(elsewhere);

  Json owner{{"object", {{"namespace", job.pod_namespace.str()}, {"name", job.pod_name}}}};
  for (Json reference : value_at(pod, "/metadata/ownerReferences", Json::array_t())) {
    if (!value_at(reference, "/controller", false)) continue;
    reference["namespace"] = job.pod_namespace.str();
    owner = {{"controller", reference}};
  }
  const Json metadata{{"namespace", job.pod_namespace.str()},
                      {"labels", value_at(pod, "/metadata/labels", Json::object())}};
  return {{"apiVersion", koordinator_api},
          {"kind", "Reservation"},
          {"metadata", {{"name", job.uid.str()}, {"labels", {{"app.kubernetes.io/created-by", "trimtab"}}}}},
          {"spec",
           {{"template", {{"metadata", metadata}, {"spec", spec}}},
            {"owners", Json::array({owner})},
            {"allocateOnce", true},
            {"ttl", format_duration(job.ttl == Duration::zero() ? Duration(30min) : job.ttl)}}}};
}

// A UID cannot change, so the server refuses the patch for a namesake.
void patch_spec(Connection& connection, const MigrationJob& job, const Json& spec, const Deliver& deliver) {
  connection.send("PATCH", koordinator_path(Kind::migration_jobs, job.name.str()),
                  serialise({{"metadata", {{"uid", job.uid.str()}}}, {"spec", spec}}), deliver);
}

void reserve(Connection& connection, const WriteJob& wish, const Deliver& deliver) {
  const auto link = [&connection, job = wish.job, deliver](const http::Reply& created) {
    if (!succeeded(created) && status_of(created) != 409) return deliver(created);
    const Json reference{{"apiVersion", koordinator_api}, {"kind", "Reservation"}, {"name", job->uid.str()}};
    patch_spec(connection, *job, {{"reservationOptions", {{"reservationRef", reference}}}}, deliver);
  };
  connection.send("GET", namespaced_path("/api/v1", wish.pod->ns.str(), "pods", wish.pod->name), "",
                  [&connection, job = wish.job, deliver, link](const http::Reply& pod) {
                    if (!succeeded(pod)) return deliver(pod);
                    connection.send("POST", koordinator_path(Kind::reservations),
                                    serialise(reservation_object(*job, body_of(pod))), link);
                  });
}

// Reads the job first, since a new leader's watch may not yet show that it has ended, and a user may abort it.
void report(Connection& connection, const WriteJob& wish, const Deliver& deliver) {
  const std::string path = koordinator_path(Kind::migration_jobs, wish.job->name.str());
  connection.send("GET", path, "", [&connection, wish, deliver, path](const http::Reply& reply) {
    if (!succeeded(reply)) return deliver(reply);
    const Json stored = body_of(reply);
    const Json status = status_object(wish.status, *wish.job);
    const std::string phase = text_at(stored, "/status/phase");
    const bool ended = phase == "Succeeded" || phase == "Failed" || phase == "Aborted";
    if ((ended && phase != text_at(status, "/phase")) ||
        Uid::parse(text_at(stored, "/metadata/uid")) != wish.job->uid) {
      return deliver(http::Response{.status = 404});
    }
    const Json metadata{{"resourceVersion", text_at(stored, "/metadata/resourceVersion")}};
    connection.send("PATCH", path + "/status", serialise({{"metadata", metadata}, {"status", status}}), deliver);
  });
}

}  // namespace

void write_job(Connection& connection, const WriteJob& wish, const Deliver& deliver) {
  const MigrationJob& job = *wish.job;
  switch (wish.step) {
    case WriteJob::Step::create:
      connection.send("POST", koordinator_path(Kind::migration_jobs), serialise(job_object(job)), deliver);
      break;
    case WriteJob::Step::pin:
      return patch_spec(connection, job, {{"podRef", {{"uid", wish.pod->uid.str()}}}}, deliver);
    case WriteJob::Step::reserve:
      return reserve(connection, wish, deliver);
    case WriteJob::Step::report:
      return report(connection, wish, deliver);
    case WriteJob::Step::unreserve:
      connection.send("DELETE", koordinator_path(Kind::reservations, job.reservation.str()), "", deliver);
      break;
    case WriteJob::Step::remove:
      connection.send("DELETE", koordinator_path(Kind::migration_jobs, job.name.str()),
                      serialise({{"preconditions", {{"uid", job.uid.str()}}}}), deliver);
      break;
  }
}

}  // namespace trimtab::kube
