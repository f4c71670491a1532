#pragma once

#include <string>
#include <vector>

#include "core/engine/pipeline.hpp"
#include "tools/commands/command.hpp"
#include "tools/commands/report/progress.hpp"

namespace trimtab::report {

struct InquiryOptions {
  ClusterOptions cluster;
  PolicyOptions policy;
  /// A file to read instead of the cluster; `-` is standard input.
  std::string snapshot;
};

/// A policy and a cluster to try it on.
struct Inquiry {
  Setup setup;
  ClusterState state;
  /// Which policy, in words.
  std::string policy_name;
  /// The kubeconfig context's, or `default`.
  std::string default_namespace = "default";
  /// What could not be read, and what follows from that.
  std::vector<std::string> warnings;
};

enum class Breadth : std::uint8_t { what_the_policy_needs, every_kind };

/// Only reads. Fails if the policy, the settings, or the pods or nodes cannot be read.
Result<Inquiry> inquire(const InquiryOptions& options, Breadth breadth, Progress& progress);

}  // namespace trimtab::report
