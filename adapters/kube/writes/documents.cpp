#include "adapters/kube/writes/documents.hpp"

#include <array>
#include <random>

#include <fmt/format.h>
#include <unistd.h>

namespace trimtab::kube {

Json parse_object(const std::string& text) {
  // Copying and printing recurse, so what is nested deeper than any real object is left out.
  constexpr int max_depth = 128;
  Json value = Json::parse(text, [](int depth, Json::parse_event_t, Json&) { return depth <= max_depth; }, false);
  return value.is_object() ? value : Json::object();
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string unique_suffix() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace trimtab::kube
