#include "adapters/wire/schema/objects.hpp"
#include "core/text/duration.hpp"

namespace trimtab::wire {
namespace {

// Custom resources come only as JSON, so their fields have no numbers.
constexpr std::uint32_t json_only = 0;

void read_job_spec(Value& value, MigrationJob& job) {
  value.fields([&](Value& field) {
    if (field.is(json_only, "paused")) job.paused = field.flag();
    if (field.is(json_only, "mode")) {
      job.reservation_first =
          field.one_of<std::optional<bool>>({{"", std::nullopt}, {"ReservationFirst", true}, {"EvictDirectly", false}});
    }
    if (field.is(json_only, "ttl")) {
      const auto ttl = parse_duration(field.text());
      if (!ttl || *ttl < Duration::zero()) return field.reject("is not a duration");
      job.ttl = *ttl;
    }
    if (field.is(json_only, "podRef")) {
      field.fields([&](Value& part) {
        if (part.is(json_only, "namespace")) job.pod_namespace = part.symbol();
        if (part.is(json_only, "name")) job.pod_name = part.text();
        if (part.is(json_only, "uid")) job.pod = Uid::parse(part.text());
      });
    }
    if (field.is(json_only, "deleteOptions")) {
      field.fields([&](Value& option) {
        if (option.is(json_only, "gracePeriodSeconds")) job.grace_period_seconds = option.integer();
        if (option.is(json_only, "propagationPolicy")) job.propagation_policy = option.text();
      });
    }
    if (field.is(json_only, "reservationOptions")) {
      field.fields([&](Value& option) {
        if (option.is(json_only, "reservationRef"))
          option.field(json_only, "name", [&](Value& name) { job.reservation = name.symbol(); });
        if (option.is(json_only, "template")) job.has_reservation_template = true;
      });
    }
  });
  job.has_reservation_template = job.has_reservation_template && job.reservation.empty();
}

std::vector<JobCondition> read_job_conditions(Value& value) {
  std::vector<JobCondition> conditions;
  value.items([&](Value& item) {
    JobCondition& condition = conditions.emplace_back();
    item.fields([&](Value& field) {
      if (field.is(json_only, "type")) condition.type = field.text();
      if (field.is(json_only, "status")) condition.met = field.text() == "True";
      if (field.is(json_only, "reason")) condition.reason = field.text();
      if (field.is(json_only, "lastTransitionTime")) condition.since = field.stamp();
    });
  });
  return conditions;
}

void read_job_status(Value& value, JobStatus& status) {
  value.fields([&](Value& field) {
    if (field.is(json_only, "phase")) {
      status.phase = field.one_of<JobPhase>({{"", JobPhase::pending},
                                             {"Pending", JobPhase::pending},
                                             {"Running", JobPhase::running},
                                             {"Succeeded", JobPhase::succeeded},
                                             {"Failed", JobPhase::failed},
                                             {"Aborted", JobPhase::aborted}});
    }
    if (field.is(json_only, "reason")) status.reason = field.text();
    if (field.is(json_only, "message")) status.message = field.text();
    if (field.is(json_only, "conditions")) status.conditions = read_job_conditions(field);
    if (field.is(json_only, "sourceNodeName")) status.source = field.symbol();
    if (field.is(json_only, "nodeName")) status.destination = field.symbol();
    if (field.is(json_only, "podRef"))
      field.field(json_only, "name", [&](Value& name) { status.replacement = name.text(); });
  });
}

}  // namespace

std::shared_ptr<MigrationJob> read_migration_job(Value& value, Metadata& metadata) {
  auto job = std::make_shared<MigrationJob>();
  value.fields([&](Value& field) {
    if (field.is(json_only, "metadata")) read_metadata(field, metadata);
    if (field.is(json_only, "spec")) read_job_spec(field, *job);
    if (field.is(json_only, "status")) read_job_status(field, job->status);
  });
  job->labels = metadata.labels;
  job->annotations = metadata.annotations;
  job->created = metadata.created;
  return job;
}

std::shared_ptr<Reservation> read_reservation(Value& value, Metadata& metadata) {
  using State = Reservation::State;
  auto reservation = std::make_shared<Reservation>();
  const auto read_status = [&](Value& field) {
    if (field.is(json_only, "nodeName")) reservation->node = field.symbol();
    if (field.is(json_only, "phase")) {
      reservation->state = field.one_of<State>({{"", State::pending},
                                                {"Pending", State::pending},
                                                {"Waiting", State::pending},
                                                {"Available", State::available},
                                                {"Succeeded", State::consumed},
                                                {"Failed", State::failed}});
    }
    if (field.is(json_only, "conditions")) {
      for (const JobCondition& condition : read_job_conditions(field))
        reservation->unschedulable |= condition.reason == "Unschedulable";
    }
  };
  value.fields([&](Value& field) {
    if (field.is(json_only, "metadata")) read_metadata(field, metadata);
    if (field.is(json_only, "status")) field.fields(read_status);
  });
  return reservation;
}

}  // namespace trimtab::wire
