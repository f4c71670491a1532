#include "tools/programs/replay/stencil.hpp"

#include <stdexcept>

#include <protozero/pbf_writer.hpp>

namespace trimtab::replay {

Stencil::Stencil(std::string object, std::initializer_list<std::string> marks) : object_(std::move(object)) {
  for (std::size_t mark = 0; mark < marks.size(); ++mark) {
    const std::string& text = std::data(marks)[mark];
    if (!object_.contains(text)) throw std::runtime_error("the specimen lacks " + text);
    for (std::size_t at = object_.find(text); at != std::string::npos; at = object_.find(text, at + 1))
      holes_.emplace_back(at, mark);
  }
}

void Stencil::print(std::string& stream, std::string_view type,
                    std::initializer_list<std::string_view> fillings) const {
  const std::size_t frame = stream.size();
  stream.append(4, '\0');
  {
    protozero::pbf_writer event(stream);
    event.add_string(1, type.data(), type.size());
    protozero::pbf_writer(event, 2).add_string(1, object_);
  }
  const std::size_t length = stream.size() - frame - 4;
  for (std::size_t byte = 0; byte < 4; ++byte) stream[frame + byte] = static_cast<char>(length >> (24 - 8 * byte));
  char* const object = stream.data() + stream.size() - object_.size();
  for (const auto& [offset, mark] : holes_) {
    const std::string_view filling = std::data(fillings)[mark];
    filling.copy(object + offset, filling.size());
  }
}

}  // namespace trimtab::replay
