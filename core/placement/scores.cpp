#include "core/placement/scores.hpp"

namespace trimtab::placing {
namespace {

std::int64_t scaled(Scale scale, std::int64_t raw, std::int64_t lowest, std::int64_t highest) {
  if (raw == unscored) return 0;
  switch (scale) {
    case Scale::most:
      return highest == 0 ? 0 : percent(raw, highest);
    case Scale::fewest:
      return highest == 0 ? 100 : 100 - percent(raw, highest);
    case Scale::spread:
      return highest == 0 ? 100 : percent(highest + lowest - raw, highest);
    case Scale::range:
      break;
  }
  // The scheduler divides first here, which rounds differently from `percent`.
  if (highest == lowest) return 0;
  return static_cast<std::int64_t>(100 * (static_cast<double>(raw - lowest) / static_cast<double>(highest - lowest)));
}

}  // namespace

void RelativeScore::add_to(std::span<std::int64_t> totals, std::size_t first, Extremes extremes) const {
  const auto score = [&](std::int64_t value) {
    return weight * scaled(scale, value, extremes.lowest, extremes.highest);
  };
  const std::int32_t* next = raw.data() + first;
  const std::int64_t values = std::int64_t{extremes.highest} - extremes.lowest + 1;
  if (values <= 0 || values > std::ssize(totals) / 2) {
    for (std::int64_t& total : totals) total += score(*next++);
    return;
  }
  std::vector<std::int64_t> table(static_cast<std::size_t>(values));
  for (std::size_t index = 0; index < table.size(); ++index)
    table[index] = score(extremes.lowest + static_cast<std::int64_t>(index));
  for (std::int64_t& total : totals) {
    const std::int32_t value = *next++;
    total += value == unscored ? 0 : table[static_cast<std::size_t>(value - extremes.lowest)];
  }
}

}  // namespace trimtab::placing
