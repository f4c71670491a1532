#pragma once

#include <string>

#include <protozero/pbf_writer.hpp>

namespace trimtab::test {

/// One protobuf field.
inline std::string bytes(std::uint32_t number, const std::string& content) {
  std::string out;
  protozero::pbf_writer(out).add_string(number, content);
  return out;
}

/// As the API server sends it.
inline std::string wrapped(const std::string& message) {
  return std::string("k8s\0", 4) + bytes(1, "") + bytes(2, message);
}

}  // namespace trimtab::test
