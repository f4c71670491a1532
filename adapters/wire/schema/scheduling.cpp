#include "adapters/wire/schema/scheduling.hpp"

#include "adapters/wire/schema/common.hpp"

namespace trimtab::wire {
namespace {

constexpr std::string_view required_terms = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view preferred_terms = "preferredDuringSchedulingIgnoredDuringExecution";

void read_node_affinity(Value& value, PodSpec& spec) {
  value.fields([&](Value& field) {
    if (field.is(1, required_terms)) spec.required_nodes = read_node_selector(field);
    if (!field.is(2, preferred_terms)) return;
    field.items([&](Value& item) {
      PreferredNodeTerm& preferred = spec.preferred_nodes.emplace_back();
      item.fields([&](Value& part) {
        if (part.is(1, "weight")) preferred.weight = part.int32();
        if (part.is(2, "preference")) preferred.term = read_node_term(part);
      });
    });
  });
}

void read_pod_term(Value& value, PodTerm& term) {
  value.fields([&](Value& field) {
    if (field.is(1, "labelSelector")) term.selector = read_label_selector(field);
    if (field.is(2, "namespaces")) field.append_symbols(term.namespaces);
    if (field.is(3, "topologyKey")) term.topology_key = field.symbol();
    if (field.is(4, "namespaceSelector")) term.namespace_selector = read_label_selector(field);
  });
}

void read_pod_affinity(Value& value, std::vector<PodTerm>& required, std::vector<PodTerm>& preferred) {
  value.fields([&](Value& field) {
    if (field.is(1, required_terms)) field.items([&](Value& item) { read_pod_term(item, required.emplace_back()); });
    if (!field.is(2, preferred_terms)) return;
    field.items([&](Value& item) {
      PodTerm& term = preferred.emplace_back();
      item.fields([&](Value& part) {
        if (part.is(1, "weight")) term.weight = part.int32();
        if (part.is(2, "podAffinityTerm")) read_pod_term(part, term);
      });
    });
  });
}

bool read_inclusion_policy(Value& value) { return value.one_of<bool>({{"Honor", true}, {"Ignore", false}}); }

}  // namespace

void read_affinity(Value& value, PodSpec& spec) {
  value.fields([&](Value& field) {
    if (field.is(1, "nodeAffinity")) read_node_affinity(field, spec);
    if (field.is(2, "podAffinity")) read_pod_affinity(field, spec.affinity, spec.preferred_affinity);
    if (field.is(3, "podAntiAffinity")) read_pod_affinity(field, spec.anti_affinity, spec.preferred_anti_affinity);
  });
}

SpreadConstraint read_spread_constraint(Value& value) {
  SpreadConstraint constraint;
  value.fields([&](Value& field) {
    if (field.is(1, "maxSkew")) constraint.max_skew = field.int32();
    if (field.is(2, "topologyKey")) constraint.topology_key = field.symbol();
    if (field.is(3, "whenUnsatisfiable")) {
      constraint.hard = field.one_of<bool>({{"DoNotSchedule", true}, {"ScheduleAnyway", false}});
    }
    if (field.is(4, "labelSelector")) constraint.selector = read_label_selector(field);
    if (field.is(5, "minDomains")) constraint.min_domains = field.int32();
    if (field.is(6, "nodeAffinityPolicy")) constraint.honor_node_affinity = read_inclusion_policy(field);
    if (field.is(7, "nodeTaintsPolicy")) constraint.honor_node_taints = read_inclusion_policy(field);
    if (field.is(8, "matchLabelKeys")) field.append_symbols(constraint.match_label_keys);
  });
  return constraint;
}

Toleration read_toleration(Value& value) {
  using enum Toleration::Match;
  Toleration toleration;
  value.fields([&](Value& field) {
    if (field.is(1, "key")) toleration.key = field.symbol();
    if (field.is(2, "operator")) {
      toleration.match = field.one_of<Toleration::Match>(
          {{"Exists", exists}, {"Equal", equal}, {"", equal}, {"Lt", less}, {"Gt", greater}});
    }
    if (field.is(3, "value")) toleration.value = field.symbol();
    if (field.is(4, "effect")) toleration.effect = read_taint_effect(field);
  });
  return toleration;
}

}  // namespace trimtab::wire
