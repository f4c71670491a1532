#pragma once

#include <string_view>

#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

#include "core/base/uid.hpp"

namespace trimtab::wire {

/// A 128-bit hash of an encoded message without some of its parts. It differs from run to run.
class Digest {
 public:
  void begin(std::string_view bytes) { rest_ = bytes; }
  /// `part` lies in the message, after the last such part. It counts as if it were not there.
  void leave_out(std::string_view part) {
    take(rest_.substr(0, static_cast<std::size_t>(part.data() - rest_.data())));
    rest_ = {part.end(), rest_.end()};
  }
  /// The same for a part of a nested message. Its size counts, since it tells where that message ends.
  void blank_out(std::string_view part) {
    leave_out(part);
    add(part.size());
  }
  void end() { take(rest_); }

  void add(const auto&... values) { value_ = {absl::HashOf(value_, values...), absl::HashOf(values..., value_)}; }
  Uid value() const { return value_; }

 private:
  void take(std::string_view bytes) {
    if (!bytes.empty()) add(absl::string_view(bytes.data(), bytes.size()));
  }

  std::string_view rest_;
  Uid value_{1, 1};
};

}  // namespace trimtab::wire
