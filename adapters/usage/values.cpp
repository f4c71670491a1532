#include "adapters/usage/values.hpp"

#include "adapters/kube/api/connection.hpp"
#include "core/text/quantity.hpp"
#include "core/text/timestamp.hpp"

namespace trimtab::usage {

std::string_view text_of(Element value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

std::vector<Element> elements_of(Element list) {
  std::vector<Element> elements;
  simdjson::dom::array array;
  if (list.get(array) != simdjson::SUCCESS) return elements;
  for (const simdjson::dom::element element : array) elements.emplace_back(simdjson::dom::element(element));
  return elements;
}

std::optional<double> quantity_of(Element value) {
  double amount = -1;
  if (value.get(amount) != simdjson::SUCCESS) {
    if (const Result<Quantity> quantity = parse_quantity(text_of(value))) amount = quantity->value;
  }
  return amount >= 0 ? std::optional(amount) : std::nullopt;
}

Load load_of(Element resources) {
  Load load{.cpu = quantity_of(resources["cpu"]), .memory = quantity_of(resources["memory"])};
  if (load.cpu) *load.cpu *= 1000;
  return load;
}

std::optional<Time> sample_time(Element timestamp) {
  const Result<Time> at = parse_timestamp(text_of(timestamp));
  const Time now = kube::wall_clock();
  if (!at || *at > now + 1min) return std::nullopt;
  return std::min(*at, now);
}

std::optional<double> as_fraction(std::optional<double> value) {
  return value && *value >= 0 && *value <= 1 ? value : std::nullopt;
}

}  // namespace trimtab::usage
