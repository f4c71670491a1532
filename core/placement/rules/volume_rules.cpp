#include <absl/strings/str_split.h>

#include "core/model/keys.hpp"
#include "core/placement/rules/rules.hpp"
#include "core/placement/tables/legacy_labels.hpp"

namespace trimtab::placing {
namespace {

/// A CSI driver, and what tells the volume from its others.
using Attachment = std::pair<Symbol, Symbol>;

const Volume* volume_of(const Cluster& cluster, const Claim& claim) {
  return claim.volume.empty() ? nullptr : cluster.volumes().find(claim.volume);
}

Symbol provisioner_of(const Cluster& cluster, const Claim& claim) {
  static const Symbol annotation("volume.kubernetes.io/storage-provisioner");
  if (const StorageClass* known = cluster.storage_classes().find(claim.storage_class)) return known->provisioner;
  const Symbol* noted = claim.annotations.find(annotation);
  return noted ? *noted : Symbol();
}

// Volumes of these drivers can be attached to any node of their zone. Those of all others may be a node's own disk.
bool is_network_storage(const Symbol& provisioner) {
  static constexpr std::array<std::string_view, 18> drivers{"ebs.csi.aws.com",
                                                            "ebs.csi.eks.amazonaws.com",
                                                            "efs.csi.aws.com",
                                                            "kubernetes.io/aws-ebs",
                                                            "pd.csi.storage.gke.io",
                                                            "filestore.csi.storage.gke.io",
                                                            "kubernetes.io/gce-pd",
                                                            "disk.csi.azure.com",
                                                            "file.csi.azure.com",
                                                            "kubernetes.io/azure-disk",
                                                            "cinder.csi.openstack.org",
                                                            "csi.vsphere.vmware.com",
                                                            "dobs.csi.digitalocean.com",
                                                            "csi.hetzner.cloud",
                                                            "blockvolume.csi.oraclecloud.com",
                                                            "nfs.csi.k8s.io",
                                                            "rbd.csi.ceph.com",
                                                            "cephfs.csi.ceph.com"};
  // Rook puts its namespace in front of the driver's name.
  return std::ranges::any_of(drivers, [&](std::string_view driver) { return provisioner.str().ends_with(driver); });
}

std::optional<Attachment> attachment_of(const Cluster& cluster, const Claim& claim) {
  const Volume* volume = volume_of(cluster, claim);
  const Attachment attachment = volume ? Attachment{volume->csi_driver, volume->csi_handle}
                                       : Attachment{provisioner_of(cluster, claim), Symbol(claim.uid.str())};
  return attachment.first.empty() ? std::nullopt : std::optional(attachment);
}

bool has_attach_room(const Question& question, NodeId node, const absl::flat_hash_set<Attachment>& wanted) {
  const NodeEntry& entry = question.cluster.node(node);
  const CsiNode* csi = question.cluster.csi_nodes().find(entry.name);
  if (!csi) return true;
  absl::flat_hash_set<Attachment> attached;
  const auto attach = [&](const Pod& pod) {
    for (const ClaimUse& use : *pod.claims) {
      const Claim* claim = question.cluster.claims().find(pod.ns, use.name);
      if (const auto attachment = claim ? attachment_of(question.cluster, *claim) : std::nullopt)
        attached.insert(*attachment);
    }
  };
  for (const Pod* pod : entry.pods) {
    if (occupies_node(*pod)) attach(*pod);
  }
  const auto fits = [&] {
    return std::ranges::all_of(csi->drivers, [&](const CsiNode::Driver& driver) {
      const auto added = std::ranges::count_if(
          wanted, [&](const Attachment& each) { return each.first == driver.name && !attached.contains(each); });
      return added == 0 || !driver.attach_limit ||
             added + std::ranges::count(attached, driver.name, &Attachment::first) <= *driver.attach_limit;
    });
  };
  if (!fits()) return false;
  for (const Nominee& nominee : question.nominees) {
    if (nominee.node == node) attach(*nominee.pod);
  }
  return fits();
}

void keep_attach_limits(Question& question, Sieve& sieve, const absl::flat_hash_set<Attachment>& wanted) {
  static const Symbol full("node(s) exceed max volume count");
  if (wanted.empty()) return;
  auto most_added = std::ssize(wanted);
  absl::flat_hash_map<NodeId, std::int64_t> nominated;
  for (const auto& [node, nominee] : question.nominees)
    most_added = std::max(most_added, std::ssize(wanted) + (nominated[node] += std::ssize(*nominee->claims)));
  sieve.keep(
      [&](NodeId node) {
        return question.tables.claims_on(node) + most_added <= question.nodes.attach_limit(node) ||
               has_attach_room(question, node, wanted);
      },
      full);
}

void keep_single_user(const Question& question, Sieve& sieve, const Claim& claim) {
  const auto uses = [&](const Pod& pod) {
    return pod.ns == claim.ns && std::ranges::find(*pod.claims, claim.name, &ClaimUse::name) != pod.claims->end();
  };
  const Pod* predecessor = question.assumptions.predecessor;
  const PodPtr present = predecessor ? question.cluster.pod(predecessor->uid) : nullptr;
  const std::int32_t excused = present && occupies_node(*present) && uses(*present) ? 1 : 0;
  if (question.tables.claim_users(claim.ns, claim.name) <= excused) return;
  sieve.drop_all(
      "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode "
      "already in-use by another pod (" +
      claim.name.str() + ")");
}

void keep_labelled_zones(Question& question, Sieve& sieve, const Volume& volume) {
  // Each label, and the one that a node may have in its place.
  const std::array<std::pair<Symbol, Symbol>, 4> labels{{{legacy_zone(), keys::zone},
                                                         {legacy_region(), keys::region},
                                                         {keys::zone, keys::zone},
                                                         {keys::region, keys::region}}};
  for (const auto& [key, successor] : labels) {
    if (!volume.labels.contains(key)) continue;
    Requirement allowed;
    for (const auto zone : absl::StrSplit(volume.labels.find(key)->str(), "__"))
      allowed.values.emplace_back(std::string(zone));
    if (has(allowed.values, Symbol())) continue;
    std::vector<const LabelColumn*> any_topology;
    any_topology.reserve(labels.size());
    for (const auto& label : labels) any_topology.push_back(&question.nodes.label(label.first));
    const LabelColumn& column = question.nodes.label(key);
    const LabelColumn& fallback = question.nodes.label(successor);
    sieve.keep(
        [&](NodeId node) {
          return allowed.accepts(column.value(node) ? column.value(node) : fallback.value(node)) ||
                 std::ranges::none_of(any_topology,
                                      [&](const LabelColumn* each) { return each->value(node) != nullptr; });
        },
        Symbol("node(s) had no available volume zone (" + volume.name.str() + ")"));
  }
}

Result<> keep_reachable(Question& question, Sieve& sieve, const Volume& volume) {
  if (volume.unreadable) return failure("volume " + volume.name.str() + " cannot be decoded");
  if (volume.required_nodes) {
    if (std::ranges::any_of(volume.required_nodes->terms, [](const NodeTerm& term) { return !term.fields.empty(); })) {
      return failure("volume " + volume.name.str() + " names its node in matchFields, which the scheduler ignores");
    }
    const NodeMatcher matcher(question.nodes, *volume.required_nodes);
    sieve.keep([&](NodeId node) { return matcher.matches(node); },
               Symbol("node(s) didn't match PersistentVolume's node affinity (" + volume.name.str() + ")"));
  }
  keep_labelled_zones(question, sieve, volume);
  return {};
}

Result<> keep_predecessors_zone(Question& question, Sieve& sieve, const Claim& claim) {
  const Pod* predecessor = question.assumptions.predecessor;
  const auto home = predecessor ? question.node_of(*predecessor) : std::nullopt;
  if (!home || !(claim.many_nodes || is_network_storage(provisioner_of(question.cluster, claim)))) {
    return failure("the volume of claim " + claim.name.str() + " cannot be read and may be local to its node");
  }
  for (const Symbol& key : {keys::zone, legacy_zone()}) {
    const LabelColumn& zones = question.nodes.label(key);
    sieve.keep(
        [&](NodeId node) { return zones.domain(node) == zones.domain(*home); },
        Symbol("node(s) were outside the zone where the volume of claim " + claim.name.str() + " is known to work"));
  }
  return {};
}

// A new volume is made wherever the pod lands. Only a disk of the node itself may have no room for it.
Result<> check_provisionable(const Cluster& cluster, const Claim& claim) {
  const Volume* volume = volume_of(cluster, claim);
  if (is_network_storage(provisioner_of(cluster, claim)) || (volume && !volume->local && !volume->required_nodes))
    return {};
  return failure("the storage behind ephemeral claim " + claim.name.str() + " may have no room on another node");
}

Result<> filter_claim(Question& question, Sieve& sieve, const ClaimUse& use, absl::flat_hash_set<Attachment>& wanted) {
  const Cluster& cluster = question.cluster;
  const Claim* claim = cluster.claims().find(question.pod.ns, use.name);
  if (claim ? claim->unreadable : !cluster.sees(Kind::claims))
    return failure("claim " + use.name.str() + " cannot be read");
  if (!claim || claim->deleting) {
    sieve.drop_all("persistentvolumeclaim \"" + use.name.str() + (claim ? "\" is being deleted" : "\" not found"));
    return {};
  }
  const auto attachment = attachment_of(cluster, *claim);
  if (use.ephemeral && question.assumptions.predecessor) {
    if (attachment) wanted.emplace(attachment->first, use.name);
    return check_provisionable(cluster, *claim);
  }
  if (claim->volume.empty()) return failure("claim " + use.name.str() + " is not bound to a volume yet");
  if (attachment) wanted.insert(*attachment);
  if (claim->single_pod) keep_single_user(question, sieve, *claim);
  if (const Volume* volume = volume_of(cluster, *claim)) return keep_reachable(question, sieve, *volume);
  if (!cluster.sees(Kind::volumes)) return keep_predecessors_zone(question, sieve, *claim);
  sieve.drop_all("persistentvolume \"" + claim->volume.str() + "\" not found");
  return {};
}

}  // namespace

Result<> filter_volumes(Question& question, Sieve& sieve) {
  absl::flat_hash_set<Attachment> wanted;
  for (const ClaimUse& use : *question.pod.claims) {
    if (auto judged = filter_claim(question, sieve, use, wanted); !judged) return judged;
  }
  keep_attach_limits(question, sieve, wanted);
  return {};
}

}  // namespace trimtab::placing
