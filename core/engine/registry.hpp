#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/base/result.hpp"
#include "core/moves/commands.hpp"

namespace trimtab {

class Cluster;
class PodListProcessor;
class Strategy;
struct StrategyContext;

/// Says what protects a pod, if anything does. It is asked again when the pod changes.
using PodFilter = std::function<std::optional<std::string>(const Pod&, const Cluster&)>;

/// The plugins that a program adds, by name.
class Registry {
 public:
  /// The arguments are the `PluginArgs` in the context's `config.args`.
  using StrategyFactory = std::function<Result<std::unique_ptr<Strategy>>(const StrategyContext&)>;
  using FilterFactory = std::function<Result<PodFilter>(const PluginArgs&)>;
  using ProcessorFactory = std::function<std::unique_ptr<PodListProcessor>()>;
  /// Must not block, and must answer exactly once, from any thread.
  using EvictionMethod = std::function<void(const RemovePod&, std::function<void(CommandResult)>)>;

  std::map<std::string, StrategyFactory, std::less<>> strategies;
  std::map<std::string, FilterFactory, std::less<>> filters;
  std::map<std::string, ProcessorFactory, std::less<>> processors;
  std::map<std::string, EvictionMethod, std::less<>> eviction_methods;
};

}  // namespace trimtab
