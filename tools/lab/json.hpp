#pragma once

#include <stdexcept>
#include <string>

#include <nlohmann/json.hpp>

/// A real Kubernetes control plane on loopback, for tests, the demo and the benchmark.
namespace trimtab::lab {

using Json = nlohmann::json;

/// What every function of the lab throws when it cannot do its job.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An argument that is written as YAML text, such as "spec: {replicas: 3}", or given as a value.
struct Document {
  Document() = default;
  Document(const char* yaml);
  Document(const std::string& yaml) : Document(yaml.c_str()) {}
  Document(Json given) : value(std::move(given)) {}

  Json value;
};

/// The value at a JSON pointer such as "/spec/nodeName", or null.
const Json& field(const Json& object, const std::string& pointer);
/// The string at a JSON pointer, or "".
std::string text(const Json& object, const std::string& pointer);
/// `base` after a JSON merge patch. An unset patch changes nothing.
Json merged(Document base, const Document& patch);

}  // namespace trimtab::lab
