#include "core/model/node.hpp"

#include <algorithm>
#include <array>

namespace trimtab {
namespace {

bool covers(const Toleration& toleration, const Taint& taint) {
  if (toleration.effect != TaintEffect::any && toleration.effect != taint.effect) return false;
  if (!toleration.key.empty() && toleration.key != taint.key) return false;
  if (toleration.match == Toleration::Match::exists) return true;
  if (toleration.match == Toleration::Match::equal) return toleration.value == taint.value;
  const Operator comparison = toleration.match == Toleration::Match::less ? Operator::less : Operator::greater;
  return Requirement{.op = comparison, .values = {toleration.value}}.accepts(&taint.value);
}

}  // namespace

std::string Taint::str() const {
  static constexpr std::array effects{"", ":NoSchedule", ":PreferNoSchedule", ":NoExecute"};
  return key.str() + (value.empty() ? "" : "=" + value.str()) + effects[static_cast<std::size_t>(effect)];
}

bool tolerates(std::span<const Toleration> tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& toleration) { return covers(toleration, taint); });
}

bool NodeTerm::matches(const Node& node) const {
  if (labels.empty() && fields.empty()) return false;
  return labels.matches(node.labels) &&
         std::ranges::all_of(fields.requirements, [&](const Requirement& rule) { return rule.accepts(&node.name); });
}

bool NodeSelector::matches(const Node& node) const {
  return std::ranges::any_of(terms, [&](const NodeTerm& term) { return term.matches(node); });
}

}  // namespace trimtab
