#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace trimtab {

/// Distinct numbers below a limit, one bit each. Listing them is far cheaper than sorting them. Sets that are combined
/// have the same limit.
class NumberSet {
 public:
  explicit NumberSet(std::size_t limit) : words_(limit / word_bits + 1) {}

  static NumberSet all_below(std::size_t limit) {
    NumberSet all(limit);
    std::ranges::fill(all.words_, UINT64_MAX);
    all.words_.back() = bit_of(limit) - 1;
    return all;
  }

  void insert(std::uint32_t number) { words_[number / word_bits] |= bit_of(number); }
  void assign(std::uint32_t number, bool member) {
    std::uint64_t& word = words_[number / word_bits];
    word = (word & ~bit_of(number)) | (member ? bit_of(number) : 0);
  }
  bool contains(std::uint32_t number) const { return (words_[number / word_bits] & bit_of(number)) != 0; }

  void keep(const NumberSet& others) { std::ranges::transform(words_, others.words_, words_.begin(), std::bit_and()); }
  void remove(const NumberSet& others) {
    std::ranges::transform(words_, others.words_, words_.begin(), [](auto own, auto other) { return own & ~other; });
  }
  /// Takes no branch on the verdicts, which could not be foreseen.
  template <class Predicate>
  void keep_if(Predicate passes) {
    for (std::uint32_t index = 0; index < words_.size(); ++index) {
      std::uint64_t kept = 0;
      for (std::uint64_t word = words_[index]; word != 0; word &= word - 1)
        kept |= word & -word & -std::uint64_t{passes(number_of(index, word))};
      words_[index] = kept;
    }
  }

  std::optional<std::uint32_t> first() const {
    for (std::uint32_t index = 0; index < words_.size(); ++index) {
      if (words_[index] != 0) return number_of(index, words_[index]);
    }
    return std::nullopt;
  }

  /// In rising order.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (std::uint32_t index = 0; index < words_.size(); ++index) {
      for (std::uint64_t word = words_[index]; word != 0; word &= word - 1) visit(number_of(index, word));
    }
  }

  /// What `convert` makes of each, in rising order.
  template <class Convert = std::identity>
  std::vector<std::uint32_t> sorted(Convert convert = {}) const {
    std::size_t count = 0;
    for (const std::uint64_t word : words_) count += word == 0 ? 0 : static_cast<std::size_t>(std::popcount(word));
    std::vector<std::uint32_t> numbers(count);
    for_each([&convert, next = numbers.data()](std::uint32_t number) mutable { *next++ = convert(number); });
    return numbers;
  }

 private:
  static constexpr std::uint32_t word_bits = 64;

  static std::uint64_t bit_of(std::size_t number) { return std::uint64_t{1} << number % word_bits; }
  /// Of the word's lowest bit.
  static std::uint32_t number_of(std::uint32_t index, std::uint64_t word) {
    return index * word_bits + static_cast<std::uint32_t>(std::countr_zero(word));
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace trimtab
