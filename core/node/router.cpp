#include "core/node/router.hpp"

#include "core/base/containers.hpp"

namespace trimtab {
namespace {

/// Gives each node one `NodeInput`, in the order of first mention.
class Sorter {
 public:
  Sorter(Time received, std::size_t expected_nodes) {
    routed.rest.received = received;
    routed.nodes.reserve(expected_nodes);
    positions_.reserve(expected_nodes);
  }

  NodeInput& input_for(const Symbol& node) {
    const auto [position, is_new] = positions_.try_emplace(node, routed.nodes.size());
    if (is_new) routed.nodes.push_back({.node = node, .received = routed.rest.received});
    return routed.nodes[position->second];
  }

  Routed routed;

 private:
  absl::flat_hash_map<Symbol, std::size_t> positions_;
};

std::string_view without_port(std::string_view instance) {
  if (instance.starts_with('[')) return instance.substr(1, instance.find(']') - 1);
  const std::size_t colon = instance.find(':');
  return colon == instance.rfind(':') ? instance.substr(0, colon) : instance;
}

}  // namespace

Routed Router::route(std::vector<Change> changes, Time received) {
  Sorter sorter(received, std::min(changes.size(), nodes_.size()));
  for (Change& change : changes) {
    Symbol home;
    if (const auto* pod = std::get_if<PodPtr>(&change.object)) home = (*pod)->node;
    if (const auto* node = std::get_if<NodePtr>(&change.object)) {
      home = (*node)->name;
      track_addresses(*node, change.removed);
    }
    (home.empty() ? sorter.routed.rest.changes : sorter.input_for(home).changes).push_back(std::move(change));
  }
  return std::move(sorter.routed);
}

Routed Router::route(const UsageBatch& batch, Time received) const {
  Sorter sorter(received, batch.nodes.size());
  for (const NodeSample& sample : batch.nodes) {
    const Symbol node = resolve(sample.instance);
    if (!node.empty()) sorter.input_for(node).samples.push_back({batch.source, batch.window, sample});
  }
  return std::move(sorter.routed);
}

void Router::track_addresses(const NodePtr& node, bool removed) {
  if (const NodePtr* known = find_in(nodes_, node->name)) {
    if (removed && (*known)->uid != node->uid) return;
    for (const Symbol& address : (*known)->addresses) erase_member(names_by_address_, address, node->name);
    nodes_.erase(node->name);
  }
  if (removed) return;
  nodes_.emplace(node->name, node);
  for (const Symbol& address : node->addresses) {
    std::vector<Symbol>& names = names_by_address_[address];
    if (!has(names, node->name)) names.push_back(node->name);
  }
}

Symbol Router::resolve(const Symbol& instance) const {
  if (nodes_.contains(instance)) return instance;
  Symbol host(without_port(instance.str()));
  if (nodes_.contains(host)) return host;
  // An address that two nodes share says nothing of either.
  const auto* names = find_in(names_by_address_, host);
  return names && names->size() == 1 ? names->front() : Symbol();
}

}  // namespace trimtab
