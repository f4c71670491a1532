#include "tools/lab/json.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

namespace trimtab::lab {
namespace {

Json from_yaml(const YAML::Node& node) {
  if (node.IsMap()) {
    Json object = Json::object();
    for (const auto& entry : node) object[entry.first.Scalar()] = from_yaml(entry.second);
    return object;
  }
  if (node.IsSequence()) {
    Json array = Json::array();
    for (const auto& item : node) array.push_back(from_yaml(item));
    return array;
  }
  if (!node.IsScalar()) return nullptr;
  const bool quoted = node.Tag() == "!";
  if (Json value = Json::parse(node.Scalar(), nullptr, false); !quoted && (value.is_number() || value.is_boolean())) {
    return value;
  }
  return node.Scalar();
}

}  // namespace

Document::Document(const char* yaml) {
  try {
    value = from_yaml(YAML::Load(yaml));
  } catch (const YAML::Exception& error) {
    throw Error(fmt::format("{} in: {}", error.what(), yaml));
  }
}

const Json& field(const Json& object, const std::string& pointer) {
  static const Json absent;
  const Json::json_pointer path(pointer);
  return object.contains(path) ? object.at(path) : absent;
}

std::string text(const Json& object, const std::string& pointer) {
  const Json& value = field(object, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

Json merged(Document base, const Document& patch) {
  if (!patch.value.is_null()) base.value.merge_patch(patch.value);
  return std::move(base.value);
}

}  // namespace trimtab::lab
