#pragma once

#include "adapters/wire/format/value.hpp"
#include "core/model/pod_spec.hpp"

// The parts of a pod's spec that say where it may and would like to run.
namespace trimtab::wire {

void read_affinity(Value& value, PodSpec& spec);
SpreadConstraint read_spread_constraint(Value& value);
Toleration read_toleration(Value& value);

}  // namespace trimtab::wire
