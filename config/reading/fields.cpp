#include "config/reading/fields.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace trimtab::config {

Fields::Fields(const yaml::Node& map, std::string path, Diagnostics& diagnostics, Unknown unknown)
    : map_(map), path_(std::move(path)), diagnostics_(diagnostics), unknown_(unknown) {
  if (!map.is_map() && !map.is_null()) accept({}, mismatch(map, "a map of keys and values"));
}

const yaml::Node* Fields::take(std::string_view key) {
  if (std::ranges::find(known_, key) == known_.end()) known_.push_back(key);
  const yaml::Node* member = find_member(map_, key);
  return member && !member->is_null() ? member : nullptr;
}

bool Fields::require(std::string_view key, std::string_view example) {
  if (has(key)) return true;
  if (map_.is_map() || map_.is_null())
    error(key,
          example.empty() ? "this is required" : fmt::format("this is required; for example, {}: {}", key, example));
  return false;
}

std::string_view Fields::choice(std::string_view key, const Words& known, std::string_view fallback) {
  if (std::string word; read_unprinted(key, word) && !word.empty()) {
    const auto proper = respell(word, known);
    if (!proper) error(key, fmt::format("unknown value \"{}\"{}", word, suggestion(word, known)));
    fallback = proper.value_or(fallback);
  }
  put(key, encode(std::string(fallback)));
  return fallback;
}

std::vector<Symbol> Fields::words(std::string_view key, const Words& known, Unknown unknown, const Words& fallback) {
  std::vector<Symbol> list;
  read_unprinted(key, list);
  const yaml::Node* given = take(key);
  for (std::size_t index = 0; index < list.size(); ++index) {
    const std::string& word = list[index].str();
    if (const auto proper = respell(word, known)) {
      list[index] = Symbol(*proper);
    } else if (unknown != Unknown::allow) {
      const auto report = unknown == Unknown::refuse ? &Diagnostics::error : &Diagnostics::warn;
      (diagnostics_.*report)(given->children[index].line, path_of(key),
                             fmt::format("unknown value \"{}\"{}", word, suggestion(word, known)));
    }
  }
  if (list.empty()) list = std::vector<Symbol>(fallback.begin(), fallback.end());
  put(key, encode(list));
  return list;
}

yaml::Node Fields::nested(const yaml::Node& map, std::string path, Unknown unknown, const Reader& reader) {
  Fields inner(map, std::move(path), diagnostics_, unknown);
  reader(inner);
  return inner.finish();
}

bool Fields::object(std::string_view key, const Reader& reader) {
  const yaml::Node* map = take(key);
  if (map) put(key, nested(*map, path_of(key), unknown_, reader));
  return map != nullptr;
}

void Fields::section(std::string_view key, const Reader& reader) { section(key, path_of(key), unknown_, reader); }

void Fields::section(std::string_view key, std::string path, Unknown unknown, const Reader& reader) {
  const yaml::Node absent{.line = line(key)};
  const yaml::Node* map = take(key);
  yaml::Node completed = nested(map ? *map : absent, std::move(path), unknown, reader);
  if (!completed.children.empty()) put(key, std::move(completed));
}

void Fields::objects(std::string_view key, const Reader& reader) {
  // Several lists are compared with themselves, entry by entry.
  constexpr std::size_t longest = 1000;
  const yaml::Node* list = take(key);
  if (!list) return;
  if (!list->is_list() || list->children.size() > longest) {
    accept(key, mismatch(*list, list->is_list() ? fmt::format("at most {} entries", longest)
                                                : "a list, each entry starting with \"- \""));
    return;
  }
  yaml::Node completed = yaml::Node::list();
  for (const yaml::Node& item : list->children) {
    completed.children.push_back(
        nested(item, fmt::format("{}[{}]", path_of(key), completed.children.size()), unknown_, reader));
  }
  if (!completed.children.empty()) put(key, std::move(completed));
}

void Fields::put(std::string_view key, yaml::Node value) {
  if (value.is_null()) {
    std::erase_if(completed_.children, [&](const yaml::Node& member) { return member.key == key; });
  } else {
    completed_.set(key, std::move(value));
  }
}

void Fields::error(std::string_view key, std::string_view message) {
  diagnostics_.error(line(key), path_of(key), message);
}

void Fields::warn(std::string_view key, std::string_view message) {
  diagnostics_.warn(line(key), path_of(key), message);
}

int Fields::line(std::string_view key) const {
  const yaml::Node* member = find_member(map_, key);
  return member ? member->line : map_.line;
}

std::string Fields::path_of(std::string_view key) const {
  return fmt::format("{}{}{}", path_, path_.empty() || key.empty() ? "" : ".", key);
}

bool Fields::accept(std::string_view key, const Decoded& done) {
  if (!done) diagnostics_.error(done.error().line, path_of(key), done.error().message);
  return done.has_value();
}

void Fields::out_of_range(std::string_view key, const yaml::Node& lowest, const yaml::Node& highest) {
  accept(key, mismatch(*take(key), fmt::format("a value from {} to {}", lowest.text, highest.text)));
}

yaml::Node Fields::finish() {
  if (!map_.is_map() || unknown_ == Unknown::allow) return std::move(completed_);
  std::vector<const yaml::Node*> used;
  used.reserve(known_.size());
  for (const std::string_view key : known_) used.push_back(find_member(map_, key));
  for (const yaml::Node& member : map_.children) {
    const auto key =
        std::ranges::find_if(known_, [&](std::string_view entry) { return same_ignoring_case(member.key, entry); });
    if (key == known_.end()) {
      report_unknown(member);
    } else if (const yaml::Node* winner = used[key - known_.begin()]; winner != &member) {
      report_repeated(member, *winner);
    }
  }
  return std::move(completed_);
}

void Fields::report_repeated(const yaml::Node& member, const yaml::Node& used) {
  const bool harmless =
      (unknown_ == Unknown::warn && !find_restraint(member)) ||
      (member.children.size() == used.children.size() && yaml::to_json(member) == yaml::to_json(used));
  if (harmless) {
    diagnostics_.warn(member.line, path_of(member.key),
                      fmt::format("ignored, because line {} gives it too", used.line));
  } else {
    diagnostics_.error(member.line, path_of(member.key),
                       fmt::format("line {} gives this another value; keep one of the two", used.line));
  }
}

void Fields::report_unknown(const yaml::Node& member) {
  if (unknown_ == Unknown::warn && member.is_null()) return;
  const std::string_view place = proper_place(member.key);
  const std::string hint = place.empty() ? suggestion(member.key, known_) : fmt::format("; it belongs {}", place);
  if (unknown_ == Unknown::refuse) {
    diagnostics_.error(member.line, path_of(member.key), "unknown key" + hint);
  } else if (const yaml::Node* restraint = find_restraint(member)) {
    const std::string what =
        restraint == &member ? "it" : fmt::format("its {} on line {}", restraint->key, restraint->line);
    diagnostics_.error(
        member.line, path_of(member.key),
        fmt::format("unknown key here, and ignoring {} could evict more than you meant, so move, mend or remove it{}",
                    what, hint));
  } else {
    diagnostics_.warn(member.line, path_of(member.key), "unknown key here, ignored" + hint);
  }
}

}  // namespace trimtab::config
