#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace trimtab::replay {

/// An object in the API server's own protobuf, from which others are printed by overwriting names with ones of the
/// same length.
class Stencil {
 public:
  /// Every occurrence of a mark becomes a hole.
  Stencil(std::string object, std::initializer_list<std::string> marks);

  /// Appends a watch event. `fillings` stand in the order of the marks.
  void print(std::string& stream, std::string_view type, std::initializer_list<std::string_view> fillings) const;

 private:
  std::string object_;
  /// Each offset with the position of its mark.
  std::vector<std::pair<std::size_t, std::size_t>> holes_;
};

}  // namespace trimtab::replay
