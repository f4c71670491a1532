#pragma once

#include <stop_token>
#include <string>

#include "adapters/kube/credentials/access.hpp"

namespace trimtab::kube {

struct ExecCredential {
  std::string token;
  std::string certificate;
  std::string key;
  Time expiry = never;
};

/// Runs the plugin and waits for it. It gets the terminal only if `may_prompt`; its standard error is ours.
Result<ExecCredential> run_exec_plugin(const ExecPlugin& plugin, bool may_prompt, const std::stop_token& stop);

}  // namespace trimtab::kube
