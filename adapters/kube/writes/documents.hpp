#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "adapters/http/message.hpp"

namespace trimtab::kube {

using Json = nlohmann::json;

/// The object in a text or a reply. Empty if there is none.
Json parse_object(const std::string& text);
inline Json body_of(const http::Reply& reply) { return reply ? parse_object(reply->body) : Json::object(); }

/// The value at a JSON pointer, or `fallback` if it is absent or of another type.
template <class T>
T value_at(const Json& object, const char* pointer, T fallback) {
  try {
    return object.value(Json::json_pointer(pointer), fallback);
  } catch (const Json::exception&) {
    return fallback;
  }
}
inline std::string text_at(const Json& object, const char* pointer) { return value_at(object, pointer, std::string()); }

inline std::string serialise(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string host_name();
/// Sixteen random hexadecimal digits.
std::string unique_suffix();

}  // namespace trimtab::kube
