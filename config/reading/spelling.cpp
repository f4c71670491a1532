#include "config/reading/spelling.hpp"

#include <algorithm>
#include <numeric>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace trimtab::config {
namespace {

/// Lower case without separators, so that `max_pods`, `max-pods` and `maxPods` are one word.
std::string folded(std::string_view word) {
  std::string result = absl::AsciiStrToLower(std::string(word));
  std::erase_if(result, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return result;
}

std::size_t edit_distance(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == other[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({row[at] + 1, row[at - 1] + 1, replaced}));
    }
  }
  return row.back();
}

bool names_a_restraint(std::string_view key) {
  static const Words fragments{"selector", "namespace", "exclu", "limit", "protect",
                               "priority", "ignore",    "max",   "window"};
  static const Words keys{"nodeSelector",
                          "labelSelector",
                          "podSelectors",
                          "matchLabels",
                          "matchExpressions",
                          "namespaces",
                          "evictableNamespaces",
                          "include",
                          "exclude",
                          "includedTaints",
                          "excludedTaints",
                          "excludeOwnerKinds",
                          "ownerKinds",
                          "maxNoOfPodsToEvictPerNode",
                          "maxNoOfPodsToEvictPerNamespace",
                          "maxNoOfPodsToEvictTotal",
                          "evictionLimits",
                          "numberOfNodes",
                          "minReplicas",
                          "minPodAge",
                          "minPodLifetimeSeconds",
                          "priorityThreshold",
                          "thresholdPriority",
                          "podProtections",
                          "extraEnabled",
                          "noEvictionPolicy",
                          "ignorePvcPods",
                          "ignorePodsWithoutPDB",
                          "states",
                          "podStatusPhases",
                          "reasons",
                          "conditions",
                          "exitCodes",
                          "evictionModes",
                          "dryRun",
                          "paused",
                          "timeWindows"};
  const std::string word = folded(key);
  return std::ranges::any_of(fragments, [&](std::string_view part) { return word.contains(part); }) ||
         nearest(key, keys);
}

}  // namespace

bool same_ignoring_case(std::string_view one, std::string_view other) {
  return std::ranges::equal(one, other, {}, absl::ascii_tolower, absl::ascii_tolower);
}

std::optional<std::string_view> respell(std::string_view word, const Words& known) {
  const auto found =
      std::ranges::find_if(known, [&](std::string_view entry) { return same_ignoring_case(word, entry); });
  return found == known.end() ? std::nullopt : std::optional(*found);
}

std::optional<std::string_view> nearest(std::string_view word, const Words& known) {
  const std::string given = folded(word);
  std::optional<std::string_view> best;
  std::size_t least = std::min<std::size_t>((given.size() + 2) / 4, 4) + 1;
  for (const std::string_view entry : known) {
    if (given.size() >= entry.size() + least || entry.size() >= given.size() + 2 * least) continue;
    if (const std::size_t distance = edit_distance(given, folded(entry)); distance < least) {
      least = distance;
      best = entry;
    }
  }
  return best;
}

std::string suggestion(std::string_view word, const Words& known) {
  if (const auto meant = nearest(word, known)) return fmt::format("; did you mean {}?", *meant);
  return known.empty() ? "" : fmt::format("; expected one of: {}", fmt::join(known, ", "));
}

std::string_view proper_place(std::string_view key) {
  static const std::vector<std::pair<std::string_view, Words>> places{
      {"in DefaultEvictor's args (in v1alpha1, directly under params)", {"nodeFit"}},
      {"in DefaultEvictor's args (in v1alpha1, at the top)",
       {"evictLocalStoragePods", "evictSystemCriticalPods", "evictDaemonSetPods", "evictFailedBarePods",
        "ignorePvcPods"}},
      {"in the args of a v1alpha2 DefaultEvictor",
       {"podProtections", "ignorePodsWithoutPDB", "minReplicas", "minPodAge", "priorityThreshold", "noEvictionPolicy"}},
      {"at the top of the policy",
       {"maxNoOfPodsToEvictPerNode", "maxNoOfPodsToEvictPerNamespace", "maxNoOfPodsToEvictTotal", "timeWindows"}},
      {"in an entry of a profile's pluginConfig", {"args"}},
      {"directly in an entry of profiles", {"plugins", "pluginConfig"}},
  };
  for (const auto& [place, keys] : places) {
    if (respell(key, keys)) return place;
  }
  return {};
}

const yaml::Node* find_member(const yaml::Node& map, std::string_view key) {
  const yaml::Node* found = map.find(key);
  if (found || !map.is_map()) return found;
  for (const yaml::Node& member : map.children) {
    if (same_ignoring_case(member.key, key)) found = &member;
  }
  return found;
}

const yaml::Node* find_restraint(const yaml::Node& member) {
  const bool says_nothing =
      member.is_scalar() ? member.text.empty() || member.as_bool() == false : member.children.empty();
  if (says_nothing) return nullptr;
  if (names_a_restraint(member.key)) return &member;
  for (const yaml::Node& child : member.children) {
    if (const yaml::Node* found = find_restraint(child)) return found;
  }
  return nullptr;
}

}  // namespace trimtab::config
