#include "core/placement/sampling.hpp"

#include <absl/container/inlined_vector.h>

namespace trimtab::placing {
namespace {

// The scheduler scores a run of consecutive nodes, but after a restart its order is not ours, and its parallel workers
// fray the run. So part of the probability comes from samples drawn without any order.
constexpr double unordered_share = 0.25;
constexpr double negligible = 0.004;
constexpr std::size_t blocks_in_sample = 8;

/// Nodes with the same total score, had all been scored. Level 0 is the best; a level may be empty.
struct Levels {
  std::vector<std::uint32_t> of_position;
  std::vector<std::uint32_t> sizes;
};

Levels rank(const ScoreSheet& sheet) {
  constexpr std::int64_t widest_histogram = 4096;
  std::vector<std::int64_t> totals = sheet.absolute;
  for (const RelativeScore& score : sheet.relative) score.add_to(totals, 0, score.overall);
  std::int64_t lowest = INT64_MAX;
  std::int64_t highest = INT64_MIN;
  for (const std::int64_t total : totals) {
    lowest = std::min(lowest, total);
    highest = std::max(highest, total);
  }
  if (highest - lowest > widest_histogram) {
    std::vector<std::int64_t> distinct = totals;
    std::ranges::sort(distinct);
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    for (std::int64_t& total : totals) total = std::ranges::lower_bound(distinct, total) - distinct.begin();
    lowest = 0;
    highest = std::ssize(distinct) - 1;
  }
  Levels levels{std::vector<std::uint32_t>(totals.size()),
                std::vector<std::uint32_t>(static_cast<std::size_t>(highest - lowest + 1))};
  std::uint32_t* level = levels.of_position.data();
  for (const std::int64_t total : totals) ++levels.sizes[*level++ = static_cast<std::uint32_t>(highest - total)];
  return levels;
}

// For each level, the chance that it holds the best node of a sample drawn at random.
void add_unordered_chances(const Levels& levels, std::size_t sample, std::vector<double>& chances) {
  std::size_t left = levels.of_position.size();
  double unwon = 1;
  for (std::size_t level = 0; level < chances.size() && unwon > negligible; ++level) {
    const double before = unwon;
    for (std::uint32_t member = 0; member < levels.sizes[level] && unwon > 1e-9; ++member, --left) {
      unwon *= 1 - std::min(1.0, static_cast<double>(sample) / static_cast<double>(left));
    }
    chances[level] += unordered_share * (before - unwon);
  }
}

/// Cuts the nodes that fit into blocks, and finds the winner of each run of blocks that is as long as a sample.
class Runs {
 public:
  Runs(const ScoreSheet& sheet, const Levels& levels) : sheet_(sheet), levels_(levels) {
    const std::size_t nodes = sheet.nodes.size();
    blocks_.resize((nodes * blocks_in_sample + sheet.sample / 2) / sheet.sample);
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      Block& block =
          blocks_[index] = {.first = index * nodes / blocks_.size(), .end = (index + 1) * nodes / blocks_.size()};
      block.best_level = std::ranges::min(std::span(levels.of_position).subspan(block.first, block.end - block.first));
      for (const RelativeScore& score : sheet.relative) {
        Extremes extremes;
        for (std::size_t position = block.first; position < block.end; ++position)
          extremes.include(score.raw[position]);
        block.extremes.push_back(extremes);
      }
    }
    for (const RelativeScore& score : sheet.relative) overall_.push_back(score.overall);
  }

  void add_chances(const NodeOrder& order, std::vector<double>& chances) {
    const std::size_t length = order.by_name().size();
    // A walk that starts anywhere after the block before begins with this one, so gaps make a run more likely.
    std::size_t previous = order.steps()[sheet_.nodes[blocks_.back().first]];
    for (std::size_t start = 0; start < blocks_.size(); ++start) {
      const std::size_t step = order.steps()[sheet_.nodes[blocks_[start].first]];
      const std::size_t starts = (step + length - std::exchange(previous, step)) % length;
      chances[winning_level(start)] +=
          (1 - unordered_share) * static_cast<double>(starts) / static_cast<double>(length);
    }
  }

 private:
  /// For each relative score.
  using Context = absl::InlinedVector<Extremes, 4>;

  struct Block {
    std::size_t first = 0;
    std::size_t end = 0;
    std::uint32_t best_level = 0;
    Context extremes;
    /// The best total and its node's level in the last sample whose extremes were not the overall ones.
    Context rescored_in;
    std::pair<std::int64_t, std::uint32_t> rescored;
  };

  std::uint32_t winning_level(std::size_t start) {
    const auto block_at = [&](std::size_t offset) -> Block& { return blocks_[(start + offset) % blocks_.size()]; };
    Context context(overall_.size());
    std::uint32_t best_level = UINT32_MAX;
    for (std::size_t offset = 0; offset < blocks_in_sample; ++offset) {
      const Block& block = block_at(offset);
      best_level = std::min(best_level, block.best_level);
      for (std::size_t score = 0; score < context.size(); ++score) context[score].include(block.extremes[score]);
    }
    if (context == overall_) return best_level;
    std::pair<std::int64_t, std::uint32_t> best{INT64_MIN, 0};
    for (std::size_t offset = 0; offset < blocks_in_sample; ++offset) {
      Block& block = block_at(offset);
      if (block.rescored_in != context) rescore(block, context);
      if (block.rescored.first > best.first) best = block.rescored;
    }
    return best.second;
  }

  void rescore(Block& block, const Context& context) {
    totals_.assign(sheet_.absolute.data() + block.first, sheet_.absolute.data() + block.end);
    for (std::size_t score = 0; score < context.size(); ++score)
      sheet_.relative[score].add_to(totals_, block.first, context[score]);
    const auto winner = std::ranges::max_element(totals_);
    block.rescored = {*winner, levels_.of_position[block.first + static_cast<std::size_t>(winner - totals_.begin())]};
    block.rescored_in = context;
  }

  const ScoreSheet& sheet_;
  const Levels& levels_;
  std::vector<Block> blocks_;
  Context overall_;
  std::vector<std::int64_t> totals_;
};

}  // namespace

std::size_t sample_size(std::size_t nodes, std::int32_t percentage) {
  constexpr std::size_t least = 100;
  const std::size_t share =
      percentage > 0 ? static_cast<std::size_t>(percentage) : 50 - std::min<std::size_t>(nodes / 125, 45);
  return std::min(nodes, std::max(least, nodes * share / 100));
}

std::vector<Landing> likely_landings(const ScoreSheet& sheet, const NodeOrder& order) {
  const Levels levels = rank(sheet);
  std::vector<double> chances(levels.sizes.size());
  if (sheet.sample == sheet.nodes.size()) {
    chances[0] = 1;
  } else {
    add_unordered_chances(levels, sheet.sample, chances);
    Runs(sheet, levels).add_chances(order, chances);
  }

  // Nodes of one level share its chance equally: which of them a run holds hangs on details of order that we lack.
  std::vector<std::uint32_t> likely;
  for (std::uint32_t level = 0; level < chances.size(); ++level) {
    if (chances[level] == 0) continue;
    chances[level] /= levels.sizes[level];
    likely.push_back(level);
  }
  std::ranges::sort(likely, std::greater(), [&](std::uint32_t level) { return chances[level]; });
  // Equally likely levels share one cursor into the list, so that their nodes come out by name.
  std::vector<std::uint32_t> cursor_of(chances.size());
  std::vector<std::size_t> cursors{0};
  std::size_t listed = 0;
  for (std::size_t index = 0; index < likely.size(); ++index) {
    if (index == 0 || chances[likely[index]] != chances[likely[index - 1]]) cursors.push_back(listed);
    cursor_of[likely[index]] = static_cast<std::uint32_t>(cursors.size() - 1);
    listed += levels.sizes[likely[index]];
  }

  constexpr std::uint32_t unlisted = UINT32_MAX;
  std::vector<std::uint32_t> level_of(order.steps().size(), unlisted);
  for (std::size_t position = 0; position < sheet.nodes.size(); ++position) {
    const std::uint32_t level = levels.of_position[position];
    if (cursor_of[level] != 0) level_of[sheet.nodes[position]] = level;
  }
  std::vector<Landing> landings(listed);
  for (const NodeId node : order.by_name()) {
    const std::uint32_t level = level_of[node];
    if (level != unlisted) landings[cursors[cursor_of[level]]++] = {node, chances[level], level == 0};
  }
  return landings;
}

}  // namespace trimtab::placing
