#pragma once

#include <optional>
#include <string_view>

#include <simdjson.h>

#include "core/model/usage.hpp"

// Reading measurements from JSON. What is absent or malformed is unknown.
namespace trimtab::usage {

using Element = simdjson::simdjson_result<simdjson::dom::element>;

std::string_view text_of(Element value);
std::vector<Element> elements_of(Element list);
std::optional<double> quantity_of(Element value);
/// From a resource list, in millicores and bytes.
Load load_of(Element resources);
/// Unset if it lies further in the future than clocks differ, since it would never grow stale.
std::optional<Time> sample_time(Element timestamp);
std::optional<double> as_fraction(std::optional<double> value);

}  // namespace trimtab::usage
