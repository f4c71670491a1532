#include "core/model/requests.hpp"

#include <gtest/gtest.h>

#include "core/model/keys.hpp"

namespace trimtab {
namespace {

using enum ContainerRequests::Role;

Requests cpu_request(std::int64_t millicores) {
  Requests requests;
  requests.set(keys::cpu, millicores);
  return requests;
}

TEST(PodRequests, AnInitContainerRunsBesideTheSidecarsStartedBeforeIt) {
  PodRequests pod{
      {{sidecar, cpu_request(100)}, {init, cpu_request(900)}, {sidecar, cpu_request(50)}, {regular, cpu_request(200)}}};
  EXPECT_EQ(pod.asked().requests, (Resources{.cpu = 1000, .pods = 1}));
  pod.containers.back().spec = cpu_request(2000);
  pod.overhead = cpu_request(7);
  EXPECT_EQ(pod.asked().requests.cpu, 2157);
}

TEST(PodRequests, ScoringFillsInOnlyMissingRequests) {
  PodRequests pod{{{regular, cpu_request(0)}, {regular}}};
  EXPECT_EQ(pod.asked(), (Footprint{{.pods = 1}, 100, 400 << 20}));
  pod.pod_level = cpu_request(30);
  EXPECT_EQ(pod.asked(), (Footprint{{.cpu = 30, .pods = 1}, 30, 400 << 20}));
  pod.containers[0].spec.set(keys::memory, 5);
  EXPECT_EQ(pod.asked().scored_memory, 5);
}

TEST(PodRequests, AResizedPodHoldsTheLargerAmountUnlessTheResizeIsInfeasible) {
  PodRequests pod{{{regular, cpu_request(100), cpu_request(500)}, {regular, cpu_request(900), cpu_request(200)}}};
  EXPECT_EQ(pod.asked().requests.cpu, 1000);
  EXPECT_EQ(pod.held().requests.cpu, 1400);
  pod.resize_infeasible = true;
  EXPECT_EQ(pod.held().requests.cpu, 700);
}

}  // namespace
}  // namespace trimtab
