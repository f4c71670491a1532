#include "adapters/observe/condition.hpp"

#include <fmt/core.h>

namespace trimtab::observe {

std::string stream_label(Kind kind) {
  if (kind == Kind::scale_ups) return "events/cluster-autoscaler";
  if (kind == Kind::nominations) return "events/karpenter";
  return std::string(info(kind).resource);
}

std::string AgentCondition::view_problems() const {
  if (needed.empty()) return "starting\n";
  std::string lines;
  for (const Kind kind : needed) {
    const StreamFacts& stream = streams.at(kind);
    const auto usable = [&](Sight sight) {
      return sight == Sight::current || (sight == Sight::hidden && !is_essential(kind));
    };
    if (usable(stream.applied) && usable(stream.health.sight)) continue;
    lines +=
        fmt::format("{}: {}\n", stream_label(kind), stream.health.problem.empty() ? "loading" : stream.health.problem);
  }
  return lines;
}

std::string AgentCondition::problems() const {
  std::string lines = view_problems();
  if (!role.problem.empty()) {
    lines += role.problem + '\n';
  } else if (!role.leading && role.leader.empty()) {
    lines += "neither leading nor standing by yet\n";
  }
  return lines;
}

std::vector<std::string> AgentCondition::hidden() const {
  std::vector<std::string> labels;
  for (const Kind kind : needed) {
    if (streams.at(kind).applied == Sight::hidden) labels.push_back(stream_label(kind));
  }
  return labels;
}

}  // namespace trimtab::observe
