#include "core/text/selector_text.hpp"

#include <algorithm>
#include <ranges>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

namespace trimtab {
namespace {

/// Letters and digits, with the characters of `inner` between them.
bool is_word(std::string_view text, std::string_view inner, std::size_t longest) {
  const auto alphanumeric = [](char c) { return absl::ascii_isalnum(static_cast<unsigned char>(c)); };
  return !text.empty() && text.size() <= longest && alphanumeric(text.front()) && alphanumeric(text.back()) &&
         std::ranges::all_of(text, [&](char c) { return alphanumeric(c) || inner.contains(c); });
}

bool is_lower_case(std::string_view text) { return std::ranges::none_of(text, absl::ascii_isupper); }

class SelectorParser {
 public:
  explicit SelectorParser(std::string_view text) : rest_(text) {}

  Result<Selector> selector() {
    Selector result;
    if (at_end()) return result;
    do {
      auto rule = requirement();
      if (!rule) return failure(rule.error());
      if (auto valid = validate_requirement(*rule); !valid) return failure(valid.error());
      result.requirements.push_back(std::move(*rule));
    } while (take(","));
    if (!at_end()) return expected("a comma");
    return result;
  }

 private:
  Result<Requirement> requirement() {
    const bool negated = take("!");
    const Symbol key(word());
    if (key.empty()) return expected("a label key");
    if (negated) return Requirement{key, Operator::does_not_exist, {}};
    if (at_end() || rest_.starts_with(',')) return Requirement{key, Operator::exists, {}};
    if (take("!=")) return Requirement{key, Operator::not_in, {Symbol(word())}};
    if (take("==") || take("=")) return Requirement{key, Operator::in, {Symbol(word())}};
    if (take(">")) return Requirement{key, Operator::greater, {Symbol(word())}};
    if (take("<")) return Requirement{key, Operator::less, {Symbol(word())}};
    const bool inside = take("in");
    if (!inside && !take("notin")) return expected("=, !=, in or notin");
    if (!take("(")) return expected("(");
    Requirement rule{key, inside ? Operator::in : Operator::not_in, {}};
    do {
      rule.values.emplace_back(word());
    } while (take(","));
    if (!take(")")) return expected(")");
    return rule;
  }

  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty();
  }

  bool take(std::string_view token) {
    if (at_end() || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string_view word() {
    if (at_end()) return {};
    const std::string_view found = rest_.substr(0, rest_.find_first_of(" \t\r\n=!(),<>"));
    rest_.remove_prefix(found.size());
    return found;
  }

  std::unexpected<std::string> expected(std::string_view what) const {
    return failure(rest_.empty() ? fmt::format("expected {} at the end of the selector", what)
                                 : fmt::format("expected {} before \"{}\" in the selector", what, rest_));
  }

  std::string_view rest_;
};

std::string format_requirement(const Requirement& rule) {
  const std::string& key = rule.key.str();
  const std::string values = fmt::to_string(fmt::join(rule.values | std::views::transform(&Symbol::str), ","));
  const bool one = rule.values.size() == 1;
  switch (rule.op) {
    case Operator::in:
      return one ? key + "=" + values : key + " in (" + values + ")";
    case Operator::not_in:
      return one ? key + "!=" + values : key + " notin (" + values + ")";
    case Operator::exists:
      return key;
    case Operator::does_not_exist:
      return "!" + key;
    case Operator::greater:
      return key + ">" + values;
    case Operator::less:
      break;
  }
  return key + "<" + values;
}

}  // namespace

Result<Selector> parse_selector(std::string_view text) { return SelectorParser(text).selector(); }

std::string format_selector(const Selector& selector) {
  return fmt::to_string(fmt::join(selector.requirements | std::views::transform(format_requirement), ","));
}

Result<> validate_requirement(const Requirement& rule) {
  if (!is_label_key(rule.key.str())) return failure(fmt::format("\"{}\" cannot be a label key", rule.key.str()));
  const bool presence = rule.op == Operator::exists || rule.op == Operator::does_not_exist;
  if (presence != rule.values.empty()) {
    return failure(presence ? "Exists and DoesNotExist take no values" : "the operator needs at least one value");
  }
  for (const Symbol& value : rule.values) {
    std::int64_t number = 0;
    if ((rule.op == Operator::greater || rule.op == Operator::less) && !absl::SimpleAtoi(value.str(), &number)) {
      return failure(fmt::format("> and < need a whole number, not \"{}\"", value.str()));
    }
    if (!value.empty() && !is_word(value.str(), "-_.", 63)) {
      return failure(fmt::format("\"{}\" cannot be a label value", value.str()));
    }
  }
  return {};
}

bool is_dns_label(std::string_view text) { return is_word(text, "-", 63) && is_lower_case(text); }

bool is_label_key(std::string_view text) {
  if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    const std::string_view prefix = text.substr(0, slash);
    if (!is_word(prefix, "-.", 253) || !is_lower_case(prefix)) return false;
    text.remove_prefix(slash + 1);
  }
  return is_word(text, "-_.", 63);
}

}  // namespace trimtab
