#include "adapters/wire/format/json_splitter.hpp"

#include <array>

#include <fmt/core.h>

#include "adapters/wire/limits.hpp"

namespace trimtab::wire {
namespace {

constexpr std::array<bool, 256> set_of_bytes(std::string_view members) {
  std::array<bool, 256> set{};
  for (const char member : members) set[static_cast<unsigned char>(member)] = true;
  return set;
}

constexpr auto ends_string_run = set_of_bytes("\"\\");
constexpr auto ends_plain_run = set_of_bytes("\"\\{}[]");
constexpr std::string_view json_space = " \t\r\n";

bool ends_with_key(std::string_view text, std::string_view key) {
  const auto take = [&](std::string_view token) {
    text = text.substr(0, text.find_last_not_of(json_space) + 1);
    if (!text.ends_with(token)) return false;
    text.remove_suffix(token.size());
    return true;
  };
  return take("[") && take(":") && take("\"") && take(key) && take("\"") && (take(",") || take("{"));
}

}  // namespace

JsonSplitter::JsonSplitter(Take on_object, Take on_item, ItemsAt items)
    : on_object_(std::move(on_object)), on_item_(std::move(on_item)), items_(items) {}

Result<> JsonSplitter::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    std::size_t at = 0;
    if (between_objects()) {
      at = bytes.find_first_not_of(in_items_ ? ", \t\r\n" : json_space);
      if (at == std::string_view::npos) break;
      if (in_items_ && bytes[at] == ']') {
        in_items_ = false;
      } else if (bytes[at] != '{') {
        return failure("expected a JSON object");
      }
      buffer() += bytes[at];
    } else {
      at = find_bracket(bytes);
      const std::string_view run = bytes.substr(0, at + 1);
      if (buffer().size() + run.size() > max_object_bytes) {
        return failure(fmt::format("an object is larger than the limit of {} MiB", max_object_bytes >> 20U));
      }
      buffer() += run;
      if (at == bytes.size()) break;
    }
    if (auto stepped = open_or_close(bytes[at]); !stepped) return stepped;
    bytes.remove_prefix(at + 1);
  }
  return {};
}

std::size_t JsonSplitter::find_bracket(std::string_view bytes) {
  const char* const end = bytes.end();
  const char* at = bytes.begin();
  for (; at != end; ++at) {
    if (std::exchange(escaped_, false)) continue;
    const bool* const stops = (in_string_ ? ends_string_run : ends_plain_run).data();
    while (at != end && !stops[static_cast<unsigned char>(*at)]) ++at;
    if (at == end || (!in_string_ && *at != '"')) break;
    if (*at == '"') {
      in_string_ = !in_string_;
    } else {
      escaped_ = true;
    }
  }
  return static_cast<std::size_t>(at - bytes.begin());
}

Result<> JsonSplitter::open_or_close(char bracket) {
  if (bracket == '\\') return failure("a backslash stands outside a JSON string");
  if (bracket == '{' || bracket == '[') {
    if (++depth_ > max_nesting) return failure(fmt::format("an object nests deeper than the limit of {}", max_nesting));
    if (on_item_ && depth_ == items_.depth && ends_with_key(outer_, items_.key)) in_items_ = true;
    return {};
  }
  --depth_;
  if (!between_objects()) return {};
  if (bracket != '}') return failure("a JSON object ends with the wrong bracket");
  Result<> taken = (in_items_ ? on_item_ : on_object_)(buffer());
  buffer().clear();
  return taken;
}

Result<> JsonSplitter::finish() const {
  if (depth_ > 0) return failure("the text ends in the middle of an object");
  return {};
}

}  // namespace trimtab::wire
