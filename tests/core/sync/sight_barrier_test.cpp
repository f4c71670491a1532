#include "core/sync/sight_barrier.hpp"

#include <gmock/gmock.h>

namespace trimtab {
namespace {

using testing::Pair;

TEST(SightBarrier, CurrentWaitsForEveryNodeOfTheLatestRound) {
  SightBarrier barrier;
  const Symbol node("n1");
  EXPECT_FALSE(barrier.report(Kind::services, Sight::current));
  EXPECT_TRUE(barrier.report(Kind::pods, Sight::current));
  const auto first = barrier.begin_round();
  const auto second = barrier.begin_round();
  barrier.await(node);
  barrier.answered(node, first);
  EXPECT_THAT(barrier.take_news(true), testing::ElementsAre(Pair(Kind::services, Sight::current)));
  barrier.answered(node, second);
  EXPECT_THAT(barrier.take_news(false), testing::IsEmpty());
  EXPECT_THAT(barrier.take_news(true), testing::ElementsAre(Pair(Kind::pods, Sight::current)));
}

TEST(SightBarrier, ALostNodeBreaksTheViewUntilItAnswers) {
  SightBarrier barrier;
  barrier.report(Kind::pods, Sight::current);
  barrier.take_news(true);
  barrier.lost(Symbol("n1"));
  EXPECT_THAT(barrier.take_news(true), testing::ElementsAre(Pair(Kind::pods, Sight::broken)));
  barrier.answered(Symbol("n1"), barrier.round());
  EXPECT_THAT(barrier.take_news(true), testing::ElementsAre(Pair(Kind::pods, Sight::current)));
}

}  // namespace
}  // namespace trimtab
