#include "core/model/usage.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace trimtab {
namespace {

float packed(std::optional<double> amount) {
  const bool usable = amount && *amount >= 0 && *amount <= std::numeric_limits<float>::max();
  return usable ? static_cast<float>(*amount) : std::numeric_limits<float>::quiet_NaN();
}

}  // namespace

void PodLoads::add(std::string_view ns, std::string_view name, std::optional<double> cpu,
                   std::optional<double> memory) {
  rows_.push_back({Uid::of({ns, name}).low, packed(cpu), packed(memory)});
}

void PodLoads::seal() {
  std::ranges::sort(rows_, {}, &Row::key);
  const auto sum = [](float left, float right) {
    return std::isnan(left) || std::isnan(right) ? std::fmax(left, right) : left + right;
  };
  std::size_t kept = 0;
  for (const Row row : rows_) {
    if (kept > 0 && rows_[kept - 1].key == row.key) {
      rows_[kept - 1] = {row.key, sum(rows_[kept - 1].cpu, row.cpu), sum(rows_[kept - 1].memory, row.memory)};
    } else {
      rows_[kept++] = row;
    }
  }
  rows_.resize(kept);
  rows_.shrink_to_fit();
}

Load PodLoads::find(std::string_view ns, std::string_view name) const {
  const std::uint64_t key = Uid::of({ns, name}).low;
  const auto row = std::ranges::lower_bound(rows_, key, {}, &Row::key);
  Load load;
  if (row == rows_.end() || row->key != key) return load;
  if (!std::isnan(row->cpu)) load.cpu = row->cpu;
  if (!std::isnan(row->memory)) load.memory = row->memory;
  return load;
}

}  // namespace trimtab
