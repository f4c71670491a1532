#include "core/sync/sight_barrier.hpp"

namespace trimtab {

namespace {

bool passes_through_nodes(Kind kind) { return kind == Kind::pods || kind == Kind::nodes; }

}  // namespace

bool SightBarrier::report(Kind kind, Sight sight) {
  streams_[kind].reported = sight;
  return sight == Sight::current && passes_through_nodes(kind);
}

void SightBarrier::answered(const Symbol& node, Round round) {
  if (round == round_) awaited_.erase(node);
}

void SightBarrier::lost(const Symbol& node) {
  awaited_.insert(node);
  damaged_ = true;
}

std::vector<std::pair<Kind, Sight>> SightBarrier::take_news(bool open) {
  const bool passed = open && awaited_.empty();
  if (passed) damaged_ = false;
  std::vector<std::pair<Kind, Sight>> news;
  for (auto& [kind, stream] : streams_) {
    Sight sight = stream.reported;
    if (sight == Sight::current && passes_through_nodes(kind) && !passed) {
      sight = damaged_ && stream.told == Sight::current ? Sight::broken : stream.told;
    }
    if (std::exchange(stream.told, sight) != sight) news.emplace_back(kind, sight);
  }
  return news;
}

}  // namespace trimtab
