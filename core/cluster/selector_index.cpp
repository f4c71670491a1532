#include "core/cluster/selector_index.hpp"

#include "core/base/containers.hpp"

namespace trimtab {

void SelectorIndex::add(Uid subject, const Symbol& ns, const Selector& selector) {
  // The requirement that the fewest others share is the best guess at the most selective.
  const Requirement* rarest = nullptr;
  std::size_t fewest = 0;
  for (const Requirement& rule : selector.requirements) {
    if (rule.op != Operator::in || rule.values.empty()) continue;
    const auto* sharing = find_in(subjects_, Anchor{ns, rule.key, rule.values.front()});
    const std::size_t count = sharing ? sharing->size() - sharing->count(subject) : 0;
    if (!rarest || count < fewest) std::tie(rarest, fewest) = std::pair{&rule, count};
  }
  if (!rarest) return anchor(subject, {ns, {}, {}});
  for (const Symbol& value : rarest->values) anchor(subject, {ns, rarest->key, value});
}

void SelectorIndex::add(Uid subject, const Symbol& home, const PodTerm& term) {
  if (!term.selector) return;
  if (term.namespace_selector) return add(subject, {}, *term.selector);
  if (term.namespaces.empty()) return add(subject, home, *term.selector);
  for (const Symbol& ns : term.namespaces) add(subject, ns, *term.selector);
}

void SelectorIndex::anchor(Uid subject, Anchor at) {
  if (!subjects_[at].insert(subject).second) return;
  ++keys_[{std::get<1>(at), std::get<0>(at).empty()}];
  anchors_[subject].push_back(std::move(at));
}

void SelectorIndex::remove(Uid subject) {
  const auto anchors = anchors_.extract(subject);
  if (!anchors) return;
  for (const Anchor& at : anchors.mapped()) {
    erase_member(subjects_, at, subject);
    const auto uses = keys_.find({std::get<1>(at), std::get<0>(at).empty()});
    if (--uses->second == 0) keys_.erase(uses);
  }
}

void SelectorIndex::for_each(const Pod& pod, absl::FunctionRef<void(Uid)> visit) const {
  if (subjects_.empty()) return;
  const auto look_up = [&](const Symbol& key, const Symbol& value) {
    for (const bool everywhere : {false, true}) {
      if (!keys_.contains(std::pair{key, everywhere})) continue;
      if (const auto* found = find_in(subjects_, Anchor{everywhere ? Symbol() : pod.ns, key, value}))
        std::ranges::for_each(*found, visit);
    }
  };
  look_up({}, {});
  for (const auto& [key, value] : *pod.labels) look_up(key, value);
}

}  // namespace trimtab
