#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "config/policy_file.hpp"
#include "core/text/selector_text.hpp"

namespace trimtab::config {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Pairs of a file and a part of what is said about it.
using Complaints = std::vector<std::pair<std::string, std::string>>;

inline const PluginNames registered{.strategies = {"Mine"}, .filters = {"Sieve"}, .eviction_methods = {"Drain"}};

/// Loads a valid file. Every such file must also print as one that means the same and prints the same.
inline LoadedPolicy valid(const std::string& text) {
  const auto loaded = parse_policy(text, "p", registered);
  if (!loaded) throw std::runtime_error(loaded.error() + "\n" + text);
  const auto again = parse_policy(loaded->completed, "printed", registered);
  if (!again) throw std::runtime_error(again.error() + "\n" + loaded->completed);
  EXPECT_TRUE(again->policy == loaded->policy && again->process == loaded->process) << loaded->completed;
  EXPECT_EQ(again->completed, loaded->completed);
  return *loaded;
}

inline std::string refusal(const std::string& text) {
  const auto loaded = parse_policy(text, "p", registered);
  return loaded ? "accepted" : loaded.error();
}

inline std::string warnings(const std::string& text) { return fmt::to_string(fmt::join(valid(text).warnings, "\n")); }

inline void expect_refusals(const Complaints& cases) {
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal(text), HasSubstr(cause)) << text;
}

inline void expect_warnings(const Complaints& cases) {
  for (const auto& [text, cause] : cases) EXPECT_THAT(warnings(text), HasSubstr(cause)) << text;
}

inline std::string v1alpha2(std::string_view body) {
  return fmt::format("apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\n{}\n", body);
}

/// One profile with one strategy. `top` follows on line 6.
inline std::string with_strategy(std::string_view name, std::string_view args, std::string_view top = "",
                                 std::string_view evictor = "") {
  const bool balances = !name.starts_with("Remove")
                            ? name != "PodLifeTime"
                            : name == "RemoveDuplicates" || name.contains("Spread") || name.contains("Preferred");
  return v1alpha2(
      fmt::format("profiles:\n- pluginConfig: [{{name: {0}, args: {{{1}}}}}, {{name: DefaultEvictor, args: "
                  "{{{2}}}}}]\n  plugins: {{{3}: {{enabled: [{0}]}}}}\n{4}",
                  name, args, evictor, balances ? "balance" : "deschedule", top));
}

inline std::string with_evictor(std::string_view args) { return with_strategy("RemoveDuplicates", "", "", args); }

inline StrategyConfig strategy_of(const std::string& text) {
  return valid(text).policy.profiles.at(0).strategies.at(0);
}

template <class Args>
Args args_of(const std::string& text) {
  return std::get<Args>(strategy_of(text).args);
}

inline std::vector<Symbol> names(std::initializer_list<std::string_view> words) {
  return std::vector<Symbol>(words.begin(), words.end());
}
inline Selector selector(std::string_view text) { return parse_selector(text).value(); }
inline Percentages cpu(double percent) { return {{Symbol("cpu"), percent}}; }

}  // namespace trimtab::config
