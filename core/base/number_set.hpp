#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace trimtab {

/// Distinct numbers below a limit. Listing them is far cheaper than sorting them.
class NumberSet {
 public:
  explicit NumberSet(std::size_t limit) : words_(limit / word_bits + 1) {}

  void insert(std::uint32_t number) { words_[number / word_bits] |= std::uint64_t{1} << number % word_bits; }

  /// In rising order.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (std::uint32_t index = 0; index < words_.size(); ++index) {
      for (std::uint64_t word = words_[index]; word != 0; word &= word - 1)
        visit(index * word_bits + static_cast<std::uint32_t>(std::countr_zero(word)));
    }
  }

  std::vector<std::uint32_t> sorted() const {
    std::vector<std::uint32_t> numbers;
    for_each([&](std::uint32_t number) { numbers.push_back(number); });
    return numbers;
  }

 private:
  static constexpr std::uint32_t word_bits = 64;

  std::vector<std::uint64_t> words_;
};

}  // namespace trimtab
