#include "core/policy/policy.hpp"

#include <algorithm>

namespace trimtab {

bool NameFilter::admits(const Symbol& name) const {
  const auto lists = [&](const std::vector<Symbol>& names) { return std::ranges::find(names, name) != names.end(); };
  return (include.empty() || lists(include)) && !lists(exclude);
}

bool PodScope::admits(const Pod& pod) const {
  const auto owned = [&](const Symbol& kind) { return pod.owned_by(kind); };
  const auto selects = [&](const Selector& selector) { return selector.matches(*pod.labels); };
  return namespaces.admits(pod.ns) && std::ranges::none_of(owner_kinds.exclude, owned) &&
         (owner_kinds.include.empty() || std::ranges::any_of(owner_kinds.include, owned)) &&
         (selectors.empty() || std::ranges::any_of(selectors, selects));
}

}  // namespace trimtab
