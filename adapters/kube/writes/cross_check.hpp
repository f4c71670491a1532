#pragma once

#include <functional>
#include <memory>

#include "adapters/kube/api/connection.hpp"
#include "adapters/kube/api/freshness.hpp"
#include "core/base/result.hpp"
#include "core/model/pod.hpp"

namespace trimtab::kube {

/// The streams that every removal rests on.
struct Sources {
  std::shared_ptr<Freshness> pods = std::make_shared<Freshness>();
  std::shared_ptr<Freshness> nodes = std::make_shared<Freshness>();
};

/// Fails if the pod or its node is newer in etcd than anything its stream has shown. A stream that is proven fresh
/// costs no request and no wait.
void cross_check(Connection& connection, const Sources& sources, const Pod& pod, std::function<void(Result<>)> done);

}  // namespace trimtab::kube
