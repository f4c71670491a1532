#include <random>

#include <gmock/gmock.h>

#include "adapters/wire/limits.hpp"
#include "tests/support/decoding.hpp"
#include "tests/support/protobuf.hpp"

namespace trimtab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum wire::Format;

Decoded pod_list(wire::Format format, std::string_view body, std::size_t chunk = SIZE_MAX) {
  return decode(wire::list_decoder, Kind::pods, format, body, chunk);
}

Decoded pod_watch(wire::Format format, std::string_view body, std::size_t chunk = SIZE_MAX) {
  return decode(wire::watch_decoder, Kind::pods, format, body, chunk);
}

std::string framed(const std::string& type, const std::string& object) {
  const std::string event = bytes(1, type) + bytes(2, bytes(1, wrapped(object)));
  return std::string(3, '\0') + static_cast<char>(event.size()) + event;
}

TEST(Streams, AListReadsTheSameInAnyChunksAndFailsWhereverItIsCut) {
  const std::pair<wire::Format, std::string> bodies[] = {
      {json, R"({ "items" : [ {"metadata":{"name":"a","x":"\\\"]}\\"}} , {"items":[1],"metadata":{"name":"b"}} ],
                  "metadata":{"resourceVersion":"7","continue":"more"}})"},
      {protobuf, wrapped(bytes(1, bytes(2, "7") + bytes(3, "more")) +
                         bytes(2, bytes(1, bytes(1, "a") + bytes(2, std::string(130, 'x')))) +
                         bytes(2, bytes(1, bytes(1, "b"))))}};
  for (const auto& [format, body] : bodies) {
    for (std::size_t size = 1; size <= body.size(); ++size) {
      const Decoded list = pod_list(format, body, size);
      ASSERT_EQ(list.failure, "");
      EXPECT_EQ(list.at<Pod>(0).name + list.at<Pod>(1).name + list.versions.at(0) + list.next_page, "ab7more");
      EXPECT_NE(pod_list(format, body.substr(0, size - 1)).failure, "") << size;
    }
  }
  EXPECT_EQ(pod_list(json, R"({"items":null})").failure, "");
  EXPECT_EQ(pod_list(json, R"({"kind":"Status"})").failure, "the body is not a list");
}

TEST(Streams, AWatchDeliversEachTypeOfEvent) {
  const std::pair<wire::Format, std::string> bodies[] = {
      {json, R"({"type":"ADDED","object":{"metadata":{"name":"a","resourceVersion":"1"}}}
                {"object":{"metadata":{"resourceVersion":"2","name":"a"}},"type":"DELETED"}
                {"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"3"}}}
                {"type":"ERROR","object":{"status":"Failure","message":"too old","code":410}})"},
      {protobuf, framed("ADDED", bytes(1, bytes(1, "a") + bytes(6, "1"))) +
                     framed("DELETED", bytes(1, bytes(6, "2") + bytes(1, "a"))) +
                     framed("BOOKMARK", bytes(1, bytes(6, "3"))) + framed("ERROR", "\x30\x9a\x03")}};
  for (const auto& [format, body] : bodies) {
    for (const std::size_t size : {1U, 7U, 1000U}) {
      const Decoded watch = pod_watch(format, body, size);
      ASSERT_EQ(watch.changes.size(), 2) << watch.failure;
      EXPECT_TRUE(!watch.changes[0].removed && watch.changes[1].removed);
      EXPECT_EQ(watch.at<Pod>(0), watch.at<Pod>(1));
      EXPECT_THAT(watch.versions, ElementsAre("1", "2", "3"));
      EXPECT_EQ(watch.error_code, 410);
    }
    EXPECT_THAT(pod_watch(format, body.substr(0, body.size() - 1)).failure, HasSubstr("middle"));
  }
}

TEST(Streams, AnUnreadablePodKeepsItsNodeAndTheListGoesOn) {
  std::string containers = R"("containers":[{})";
  for (std::size_t count = 0; count < wire::max_containers; ++count) containers += ",{}";
  containers += ']';
  const std::pair<std::string, std::string> faults[] = {
      {R"("overhead":{"cpu":"hunter2"})", "overhead has an amount that is not a quantity"},
      {R"("overhead":{"cpu":"-1"})", "overhead has a negative amount"},
      {R"("containers":{"a":[{}]})", "containers is not a list"},
      {R"("priority":"high")", "priority is not a whole number"},
      {R"("priority":[1,{}])", "priority is not a whole number"},
      {R"("priority":3000000000)", "priority is out of range"},
      {R"("tolerations":[{"operator":"Near"}])", "operator has a value that this release does not know"},
      {containers, "containers has too many entries"}};
  for (const auto& [fault, problem] : faults) {
    const Decoded list = pod_list(json, R"({"items":[{"spec":{)" + fault + R"(,"nodeName":"n"},
        "metadata":{"name":"a","namespace":"shop"}},{"metadata":{"name":"b"}}]})");
    ASSERT_EQ(list.failure, "");
    EXPECT_THAT(list.problems, ElementsAre("Pod shop/a: " + problem));
    EXPECT_TRUE(list.at<Pod>(0).unreadable && list.at<Pod>(0).node == "n" && !list.at<Pod>(1).unreadable);
  }
  const Decoded list =
      pod_list(protobuf, wrapped(bytes(2, bytes(1, bytes(1, "a")) + bytes(2, bytes(2, "\x0a\x7f") + bytes(10, "n")))));
  EXPECT_THAT(list.problems, ElementsAre("Pod a: containers is not valid protobuf"));
  EXPECT_TRUE(list.at<Pod>(0).unreadable && list.at<Pod>(0).node == "n");
}

TEST(Streams, DamageThatCouldHideAnObjectFailsTheStream) {
  EXPECT_THAT(pod_list(json, R"({"items":[{"spec":{}}]})").failure, HasSubstr("no readable name"));
  EXPECT_THAT(pod_list(json, R"({"items":[{"metadata":{"name":"a"} "spec":{}}]})").failure, HasSubstr("JSON"));
  EXPECT_THAT(pod_list(json, "<html>").failure, HasSubstr("JSON"));
  EXPECT_THAT(pod_list(protobuf, R"({"items":[]})").failure, HasSubstr("protobuf"));
  EXPECT_THAT(pod_watch(json, R"({"type":"ADDED"})").failure, HasSubstr("no object"));
}

TEST(Streams, InputPastALimitIsRefusedBeforeItEnds) {
  EXPECT_THAT(pod_watch(json, "{\"a\":" + std::string(wire::max_nesting, '[')).failure, HasSubstr("nests deeper"));
  EXPECT_THAT(pod_list(json, R"({"items":[{"a":")" + std::string(wire::max_object_bytes, 'x'), 1 << 20).failure,
              HasSubstr("16 MiB"));
  EXPECT_THAT(pod_watch(protobuf, "\x01\x01\x01\x01").failure, HasSubstr("16 MiB"));
  EXPECT_THAT(pod_list(protobuf, std::string("k8s\0", 4) + "\x12\xff\xff\xff\x7f\x12\xff\xff\xff\x3f").failure,
              HasSubstr("16 MiB"));
}

TEST(Streams, APodDecodesTheSameWhateverReplicasCameBeforeIt) {
  std::mt19937 random(1);
  const auto either = [&](const std::string& one, const std::string& other = "") {
    return random() % 4 == 0 ? other : one;
  };
  const auto requests = [&] { return bytes(2, bytes(1, "cpu") + bytes(2, bytes(1, either("1", either("2", "?"))))); };
  std::vector<std::string> pods;
  std::string items;
  for (int serial = 0; serial < 3000; ++serial) {
    const std::string token = "token-" + std::to_string(serial % 11);
    const std::string port = bytes(6, "\x10\x50");
    const std::string spec = bytes(1, bytes(1, token) + bytes(2, either(bytes(26, ""), bytes(2, "")))) +
                             bytes(2, bytes(1, "main") + bytes(2, either("a", "b")) + bytes(8, requests()) +
                                          either(bytes(9, bytes(1, token))) + either("", port)) +
                             bytes(10, "node-" + std::to_string(serial % 13)) + bytes(16, either("", token)) +
                             bytes(19, either("", "other"));
    const std::string status = either(bytes(8, bytes(1, "main") + bytes(11, requests()))) +
                               either(bytes(2, bytes(1, "Ready") + bytes(2, either("True", "False")))) +
                               either("", bytes(2, bytes(1, "PodResizePending") + either(bytes(5, "Infeasible"))));
    // Some workloads are rare enough to be forgotten in between.
    const std::string app = either("web", "app-" + std::to_string(random() % 400));
    const std::string metadata = bytes(1, std::to_string(serial)) + bytes(3, either("shop", "bank")) +
                                 either(bytes(11, bytes(1, "app") + bytes(2, app)), either("", bytes(11, "\x0a\x7f"))) +
                                 either("", bytes(12, bytes(1, "trimtab.io/surge") + bytes(2, token))) +
                                 either(bytes(13, bytes(3, either(app, "other"))));
    items += pods.emplace_back(bytes(2, bytes(1, metadata) + bytes(2, spec) + bytes(3, status)));
  }
  const Decoded together = pod_list(protobuf, wrapped(items));
  ASSERT_EQ(together.changes.size(), pods.size());
  std::size_t resized = 0;
  for (std::size_t index = 0; index < pods.size(); ++index) {
    const Pod& pod = together.at<Pod>(index);
    ASSERT_TRUE(pod == pod_list(protobuf, wrapped(pods[index])).at<Pod>(0)) << index;
    resized += pod.resized.is_blank() ? 0U : 1U;
  }
  EXPECT_GT(resized, 0U);
  EXPECT_GT(together.problems.size(), 0U);
}

}  // namespace
}  // namespace trimtab::test
