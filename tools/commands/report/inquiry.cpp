#include "tools/commands/report/inquiry.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <future>
#include <ranges>

#include <fmt/format.h>

#include "adapters/snapshot/snapshot.hpp"
#include "config/policy_file.hpp"
#include "core/base/containers.hpp"
#include "tools/commands/inputs.hpp"

namespace trimtab::report {
namespace {

constexpr std::size_t most_named_problems = 5;

Time wall_clock() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

std::string resource_list(const std::vector<Kind>& kinds, std::string_view separator = ", ") {
  std::vector<std::string_view> names;
  for (const Kind kind : kinds) {
    if (!has(names, info(kind).resource)) names.push_back(info(kind).resource);
  }
  return fmt::format("{}", fmt::join(names, separator));
}

/// `source` is the subject of "lacks".
Result<> note_missing_kinds(Inquiry& inquiry, const std::vector<Kind>& wanted, std::string_view source) {
  std::vector<Kind> missing = wanted;
  std::erase_if(missing, [&](Kind kind) { return has(inquiry.state.kinds, kind); });
  if (missing.empty()) return {};
  if (std::ranges::any_of(missing, is_essential)) {
    std::erase_if(missing, std::not_fn(is_essential));
    return failure(fmt::format("{} has no {}; make one with `trimtab snapshot`, or `kubectl get {} -A -o json`", source,
                               resource_list(missing), resource_list(wanted, ",")));
  }
  inquiry.warnings.push_back(fmt::format("{} has no {}; if the cluster has any, the agent may decide differently",
                                         source, resource_list(missing)));
  return {};
}

Result<> read_file(const std::string& path, const std::vector<Kind>& kinds, Inquiry& inquiry) {
  const std::string name = path == "-" ? "standard input" : path;
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  if (!file) return failure(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
  const auto& sources = inquiry.setup.policy.usage_sources;
  auto loaded = snapshot::read(file, name, sources);
  if (!loaded) return failure(loaded.error());
  inquiry.state = std::move(loaded->state);
  if (inquiry.state.at == Time{}) inquiry.state.at = wall_clock();
  for (const std::string& problem : loaded->problems | std::views::take(most_named_problems)) {
    inquiry.warnings.push_back(fmt::format("{}: {}", name, problem));
  }
  if (inquiry.state.usage.size() < sources.size()) {
    inquiry.warnings.push_back(fmt::format(
        "{} lacks measured load that this policy uses; take it with `trimtab snapshot` and the same policy", name));
  }
  return note_missing_kinds(inquiry, kinds, name);
}

Result<> read_inheritance(const kube::ClusterOptions& options, Inquiry& inquiry) {
  std::promise<Result<Inheritance>> answer;
  const auto cluster = kube::connect(options);
  if (!cluster) return failure(cluster.error());
  inquiry.default_namespace = (*cluster)->own_namespace();
  (*cluster)->inherit(true, [&](Result<Inheritance> inheritance) { answer.set_value(std::move(inheritance)); });
  const Result<Inheritance> inheritance = answer.get_future().get();
  if (inheritance) {
    inquiry.state.memory = inheritance->memory;
    inquiry.state.rights = inheritance->rights;
  } else {
    inquiry.warnings.push_back("the agent's back-offs are unknown: " + inheritance.error());
  }
  return {};
}

Result<> read_cluster(const kube::ClusterOptions& options, const std::vector<Kind>& kinds, Inquiry& inquiry,
                      Progress& progress) {
  auto listings = kube::list_once(options, kinds, [&](std::size_t objects) {
    progress.set(fmt::format("Reading the cluster: {} objects", objects));
  });
  if (!listings) return failure(listings.error());
  ClusterState& state = inquiry.state;
  std::vector<Kind> hidden;
  for (kube::Listing& listing : *listings) {
    if (listing.sight != Sight::current && is_essential(listing.kind)) return failure(listing.problem);
    (listing.sight == Sight::current ? state.kinds : hidden).push_back(listing.kind);
    for (Object& object : listing.objects) state.objects.push_back({std::move(object)});
  }
  if (!hidden.empty()) {
    inquiry.warnings.push_back(fmt::format(
        "cannot list {}, for lack of rights or of the API; the agent may decide differently", resource_list(hidden)));
  }
  if (auto inherited = read_inheritance(options, inquiry); !inherited) return inherited;

  const auto& sources = inquiry.setup.policy.usage_sources;
  for (std::size_t source = 0; source < sources.size(); ++source) {
    progress.set("Reading measured load");
    if (auto batch = kube::measure_once(options, source, sources[source])) {
      state.usage.push_back(*std::move(batch));
    } else {
      inquiry.warnings.push_back("measured load is unknown, so nothing moves for it: " + batch.error());
    }
  }
  state.at = wall_clock();
  return {};
}

void note_unreadable_objects(Inquiry& inquiry) {
  const auto count = std::ranges::count_if(inquiry.state.objects, [](const Change& change) {
    return std::visit([](const auto& object) { return object->unreadable; }, change.object);
  });
  if (count == 0) return;
  inquiry.warnings.push_back(
      fmt::format("objects that cannot be decoded: {}; what depends on them holds still", count));
}

}  // namespace

Result<Inquiry> inquire(const InquiryOptions& options, Breadth breadth, Progress& progress) {
  auto settings = load_settings(options.policy);
  if (!settings) return failure(settings.error());
  const std::string& policy_file = options.policy.policy_file;
  auto loaded = policy_file.empty() ? config::builtin_policy() : config::load_policy(policy_file);
  if (!loaded) return failure(loaded.error());

  Inquiry inquiry{.setup = {std::move(loaded->policy), settings->tuning},
                  .policy_name = policy_file.empty() ? loaded->origin : policy_file,
                  .warnings = settings->warnings};
  inquiry.warnings.insert(inquiry.warnings.end(), loaded->warnings.begin(), loaded->warnings.end());

  std::vector<Kind> kinds = kinds_to_watch(inquiry.setup.policy);
  for (const KindInfo& known : standard_kinds()) {
    if (breadth == Breadth::every_kind && !has(kinds, known.kind)) kinds.push_back(known.kind);
  }
  progress.set(options.snapshot.empty() ? "Reading the cluster" : "Reading the file");
  const Result<> read = options.snapshot.empty()
                            ? read_cluster(kube_options(options.cluster, *settings), kinds, inquiry, progress)
                            : read_file(options.snapshot, kinds, inquiry);
  if (!read) return failure(read.error());
  note_unreadable_objects(inquiry);
  return inquiry;
}

}  // namespace trimtab::report
