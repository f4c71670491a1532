#include <random>

#include <absl/strings/str_replace.h>

#include "tests/config/loading.hpp"

namespace trimtab::config {
namespace {

/// `text` as the value of the key that ends `head`.
std::string under(const std::string& head, const std::string& text) {
  return head + absl::StrReplaceAll("\n" + text, {{"\n", "\n        "}}) + "\n";
}

const std::string bare = with_strategy("RemoveDuplicates", "", "maxNoOfPodsToEvictTotal: 3");
const std::string helm_values = under("kind: CronJob\ndeschedulerPolicy:", bare.substr(bare.find("profiles")));

std::string config_map(const std::string& name, const std::string& policy) {
  return under("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n  policy.yaml: |", policy);
}

TEST(Discovery, FindsThePolicyInEveryWrapper) {
  const Complaints cases{
      {config_map("a", bare), "in ConfigMap a"},
      {"kind: Job\nargs: [--policy-config-file]\n---\n" + config_map("a", bare) + "---\n", "in ConfigMap a"},
      {under("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  annotations:\n    copy: |", bare) +
           under("data:\n  p: |", bare),
       "in ConfigMap"},
      {helm_values, "in Helm values"},
      {under("descheduler:", helm_values), "in Helm values"},
      {under("apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  values:", helm_values),
       "values of HelmRelease"},
      {under("apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  sources:\n  - helm:\n      values: |",
             helm_values),
       "values of Application"},
      {under("apiVersion: helm.cattle.io/v1\nkind: HelmChart\nspec:\n  valuesContent: |-", helm_values),
       "values of HelmChart"},
  };
  for (const auto& [text, origin] : cases) {
    EXPECT_TRUE(valid(text).policy == valid(bare).policy) << text;
    EXPECT_THAT(valid(text).origin, HasSubstr(origin));
    const std::string broken = absl::StrReplaceAll(text, {{"Total: 3", "Total: x"}});
    const auto line = std::ranges::count(broken.substr(0, broken.rfind("Total: x")), '\n') + 1;
    EXPECT_THAT(refusal(broken), testing::StartsWith(fmt::format("p:{}: error", line))) << broken;
  }
  EXPECT_THAT(valid("deschedulerPolicy: {strategies: {RemoveDuplicates: {enabled: true}}}").origin,
              HasSubstr("v1alpha1"));
}

TEST(Discovery, SaysWhyThereIsNoOnePolicy) {
  expect_refusals({
      {"# nothing\n", "empty"},
      {"kind: Deployment\n", "no policy found"},
      {"profiles: [{name: a}]", "start it with"},
      {"kind: DeschedulerPolicy\nprofiles: []", "apiVersion: expected descheduler/v1alpha2"},
      {"apiVersion: descheduler/v2\nkind: DeschedulerPolicy", "found descheduler/v2"},
      {"apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolcy", "did you mean DeschedulerPolicy?"},
      {config_map("a", bare) + "---\n" + config_map("b", bare),
       "one on line 6 in ConfigMap a and one on line 19 in ConfigMap b"},
      {config_map("a", bare + "- x"), "p:12: error: policy.yaml"},
  });
}

TEST(Discovery, ADamagedFileIsRefusedOrPrintsAsItReads) {
  const std::string whole = builtin_policy().completed;
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 300; ++round) {
    std::string text = whole;
    const std::size_t at = random() % text.size();
    const std::vector<std::string> splinters{"", "\n", " ", "- ", ": ", "[", "null", "{}", "#", "0"};
    text.replace(at, random() % 12, splinters[random() % splinters.size()]);
    if (parse_policy(text, "p")) accepted += valid(text).completed.empty() ? 0 : 1;
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, 150);
}

}  // namespace
}  // namespace trimtab::config
