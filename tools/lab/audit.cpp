#include "tools/lab/audit.hpp"

#include <fstream>

#include <absl/time/time.h>

#include "tools/lab/json.hpp"

namespace trimtab::lab {
namespace {

Request request_from(const Json& event) {
  absl::Time arrived;
  if (!absl::ParseTime(absl::RFC3339_full, text(event, "/requestReceivedTimestamp"), &arrived, nullptr)) {
    throw Error("an audit event has no time: " + event.dump());
  }
  const std::string part = text(event, "/objectRef/subresource");
  return {.arrived = Time(Duration(absl::ToUnixMicros(arrived))),
          .user = text(event, "/user/username"),
          .verb = text(event, "/verb"),
          .resource = text(event, "/objectRef/resource") + (part.empty() ? "" : "/" + part),
          .space = text(event, "/objectRef/namespace"),
          .name = text(event, "/objectRef/name"),
          .uri = text(event, "/requestURI"),
          .status = event.value("/responseStatus/code"_json_pointer, 0)};
}

}  // namespace

bool Request::removed_pod() const {
  const bool removal = resource == "pods/eviction" || (resource == "pods" && verb.starts_with("delete"));
  return removal && status / 100 == 2 && !uri.contains("dryRun=");
}

const std::vector<Request>& AuditLog::requests() {
  std::ifstream log(file_);
  log.seekg(read_);
  // A line that runs into the end of the file is still being written.
  for (std::string line; std::getline(log, line) && !log.eof(); read_ = log.tellg()) {
    const Json event = Json::parse(line, nullptr, false);
    const char* counted_stage = text(event, "/verb") == "watch" ? "ResponseStarted" : "ResponseComplete";
    if (text(event, "/stage") == counted_stage) requests_.push_back(request_from(event));
  }
  return requests_;
}

void AuditLog::clear() {
  requests();
  requests_.clear();
}

}  // namespace trimtab::lab
