#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tools/lab/system.hpp"

// The limits of docs/limits.md, tried on the real program with 512 MiB of address space and 10 s of CPU.
namespace trimtab::lab {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// `pattern` may hold `{}` for the index.
std::string repeated(std::string_view pattern, std::size_t count) {
  std::string text;
  for (std::size_t index = 0; index < count; ++index) text += fmt::format(fmt::runtime(pattern), index);
  return text;
}

/// Ten to the twelfth copies of `seed`.
std::string alias_bomb(const std::string& seed) {
  std::string text = "a0: &a0 " + seed + '\n';
  for (int level = 1; level <= 12; ++level)
    text += fmt::format("a{0}: &a{0} [{1}]\n", level, repeated(fmt::format("*a{}, ", level - 1), 10));
  return text;
}

/// A snapshot of one node and one pod.
std::string pod_with(const std::string& metadata, const std::string& containers) {
  return fmt::format(R"({{"apiVersion": "v1", "kind": "List", "items": [
      {{"apiVersion": "v1", "kind": "Node", "metadata": {{"name": "a"}}}},
      {{"apiVersion": "v1", "kind": "Pod", "metadata": {{{} "name": "p", "namespace": "n"}},
        "spec": {{"nodeName": "a", "containers": [{}]}}}}]}})",
                     metadata, containers);
}

std::string pod_requesting(const std::string& requests) {
  return pod_with("", R"({"resources": {"requests": {)" + requests + "}}}");
}

class Limits : public testing::Test {
 protected:
  /// The last of `words` is the flag that takes the file.
  void expect(const Words& words, const std::string& content, int status, const std::string& message) {
    Words line{"prlimit", fmt::format("--as={}", 512 * mebibyte), "--cpu=10", built("trimtab")};
    line.insert(line.end(), words.begin(), words.end());
    line.back() += '=' + files.write("input", content).string();
    const Outcome outcome = run({.words = line});
    EXPECT_EQ(outcome.status, status) << words.back() << ": " << message;
    EXPECT_THAT(outcome.errors.substr(0, 2000), testing::HasSubstr(message)) << words.back();
    slowest = std::max(slowest, outcome.cpu_time);
    RecordProperty("most_cpu_seconds", std::to_string(to_seconds(slowest)));
  }

  const Words snapshot{"plan", "--snapshot"};
  Scratch files;
  Duration slowest{};
};

TEST_F(Limits, OfSettingsFilesHold) {
  const std::vector<std::pair<std::string, std::string>> inputs{
      {"a: " + std::string(9 * mebibyte, 'x'), "8 MiB"},
      {"a: " + std::string(400'000, '['), "100 levels"},
      {repeated("- ", mebibyte), "100 levels"},
      {"a: " + std::string(7 * mebibyte, '['), "500000"},
      {repeated("- x\n", 600'000), "500000 values"},
      {alias_bomb("[]"), "500000 values"},
      {alias_bomb(std::string(mebibyte, 'x')), "aliases expand"},
      {"a: &a [*a]", "an alias refers to the value that holds it"}};
  const std::string cluster = "tests/data/lopsided.yaml";
  for (const Words& words :
       {Words{"plan", "--snapshot", cluster, "--policy"}, Words{"plan", "--snapshot", cluster, "--actor-config"},
        Words{"plan", "--snapshot", cluster, "--balancer.scheduler-config"}, Words{"plan", "--kubeconfig"}}) {
    for (const auto& [content, message] : inputs) expect(words, content, 1, message);
  }
  expect({"plan", "--snapshot", cluster, "--policy"},
         "apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\nprofiles:\n" + repeated("- name: p{}\n", 1001), 1,
         "1000");
}

TEST_F(Limits, OfSnapshotsHold) {
  expect(snapshot, pod_with(R"("x": ")" + std::string(17 * mebibyte, 'x') + "\",", ""), 1, "16 MiB");
  expect(snapshot, pod_with(R"("x": )" + std::string(mebibyte, '['), ""), 1, "10100");
  expect(snapshot, "a: " + std::string(65 * mebibyte, 'x'), 1, "64 MiB");
  expect(snapshot, "a: " + std::string(400'000, '['), 1, "100 levels");
  expect(snapshot, "a: " + std::string(8 * mebibyte, '['), 1, "more than");
  expect(snapshot, alias_bomb("[]"), 1, "with aliases expanded");
  expect(snapshot, alias_bomb(std::string(mebibyte, 'x')), 1, "aliases expand");
}

TEST_F(Limits, OfOneObjectMakeOnlyItUnreadable) {
  expect(snapshot, pod_with(R"("labels": {)" + repeated(R"("k{}": "", )", 500'000) + R"("k": ""},)", ""), 0,
         "too many");
  expect(snapshot, pod_with("", repeated(R"({{"name": "c{}"}}, )", 500'000) + "{}"), 0, "too many");
  expect(snapshot, pod_requesting(repeated(R"("a.b/r{}": "1", )", 500'000) + R"("cpu": "1")"), 0, "too many");
  expect(snapshot, pod_requesting(R"("cpu": ")" + std::string(mebibyte, '9') + '"'), 0, "not a quantity");
}

TEST_F(Limits, InputJustInsideThemIsRead) {
  expect(snapshot, pod_with(R"("x": ")" + std::string(15 * mebibyte, 'x') + "\",", ""), 0, "");
  expect(snapshot, pod_with(R"("x": )" + std::string(10'000, '[') + std::string(10'000, ']') + ',', ""), 0, "");
  expect(snapshot, pod_requesting(R"("cpu": "1e999999999")"), 0, "");
}

}  // namespace
}  // namespace trimtab::lab
