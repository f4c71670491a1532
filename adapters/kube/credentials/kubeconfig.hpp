#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "adapters/kube/credentials/access.hpp"

namespace trimtab::kube {

/// Merges the files as kubectl does: the first to define a name, or the current context, wins.
/// An empty `context` means the current one.
Result<Access> read_kubeconfigs(const std::vector<std::filesystem::path>& files, const std::string& context);

}  // namespace trimtab::kube
