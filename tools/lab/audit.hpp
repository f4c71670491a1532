#pragma once

#include <string>
#include <vector>

#include "tools/lab/system.hpp"

namespace trimtab::lab {

/// A request as the API server recorded it. A watch is listed when its answer starts.
struct Request {
  Time arrived;
  std::string user;
  /// get, list, watch, create, update, patch or delete.
  std::string verb;
  /// Such as "nodes" or "pods/eviction".
  std::string resource;
  std::string space;
  std::string name;
  std::string uri;
  int status = 0;

  bool writes() const { return verb != "get" && verb != "list" && verb != "watch"; }
  /// An eviction or deletion of a pod that was granted and was no dry run.
  bool removed_pod() const;
};

/// Follows the API server's audit log, so that no descheduler has to be trusted to report on itself.
class AuditLog {
 public:
  explicit AuditLog(Path file) : file_(std::move(file)) {}

  const std::vector<Request>& requests();
  /// Forgets the requests so far.
  void clear();

 private:
  Path file_;
  std::streamoff read_ = 0;
  std::vector<Request> requests_;
};

}  // namespace trimtab::lab
