#pragma once

#include <string>
#include <vector>

#include "adapters/wire/decoder.hpp"

namespace trimtab::test {

/// Everything that a decoder delivered.
struct Decoded final : wire::Sink {
  void object(Change change) override { changes.push_back(std::move(change)); }
  void unreadable(std::string_view problem) override { problems.emplace_back(problem); }
  void resource_version(std::string_view version) override { versions.emplace_back(version); }
  void continue_token(std::string_view token) override { next_page = token; }
  void status(int code, std::string_view) override { error_code = code; }

  template <class T>
  const T& at(std::size_t index) const {
    return *std::get<Ptr<T>>(changes.at(index).object);
  }

  bool same_changes(const Decoded& other) const {
    return std::ranges::equal(changes, other.changes, [](const Change& left, const Change& right) {
      return left.removed == right.removed && same_content(left.object, right.object);
    });
  }

  std::vector<Change> changes;
  std::vector<std::string> problems;
  std::vector<std::string> versions;
  std::string next_page;
  int error_code = 0;
  /// Empty unless the stream failed.
  std::string failure;
};

/// Feeds `body` to `wire::list_decoder` or `wire::watch_decoder` in chunks of one size.
inline Decoded decode(decltype(wire::list_decoder) make, Kind kind, wire::Format format, std::string_view body,
                      std::size_t chunk = SIZE_MAX) {
  Decoded decoded;
  const auto decoder = make(kind, format, decoded);
  Result<> result;
  for (; result && !body.empty(); body.remove_prefix(std::min(chunk, body.size()))) {
    // A copy, so that a sanitizer sees any view that outlives its chunk.
    result = decoder->feed(std::string(body.substr(0, chunk)));
  }
  if (result) result = decoder->finish();
  if (!result) decoded.failure = result.error();
  return decoded;
}

}  // namespace trimtab::test
