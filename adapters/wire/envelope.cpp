#include "adapters/wire/envelope.hpp"

namespace trimtab::wire {

Result<> Envelope::check() {
  if (reading().has_problem()) return failure(reading().take_problem());
  return {};
}

Result<> Envelope::item(Value& object) {
  if (auto delivered = objects_.deliver(kind_, object, false, sink_); !delivered) return failure(delivered.error());
  return {};
}

Result<> Envelope::list_metadata(Value& metadata) {
  metadata.fields([&](Value& field) {
    if (field.is(4, "remainingItemCount")) {
      if (const std::int64_t count = field.integer(); count > 0) sink_.remaining_items(static_cast<std::size_t>(count));
    }
    const bool is_version = field.is(2, "resourceVersion");
    const std::string_view text = is_version || field.is(3, "continue") ? field.text() : "";
    if (!text.empty()) is_version ? sink_.resource_version(text) : sink_.continue_token(text);
  });
  return check();
}

Result<> Envelope::event(std::string_view type, Value& object) {
  if (type == "BOOKMARK") return bookmark(object);
  if (type == "ERROR") return error(object);
  if (type != "MODIFIED" && type != "ADDED" && type != "DELETED") return failure("a watch event has no known type");
  const auto version = objects_.deliver(kind_, object, type == "DELETED", sink_);
  if (!version) return failure(version.error());
  if (!version->empty()) sink_.resource_version(*version);
  return {};
}

Result<> Envelope::bookmark(Value& object) {
  Metadata metadata;
  object.field(1, "metadata", [&](Value& field) { read_metadata(field, metadata); });
  if (!metadata.resource_version.empty()) sink_.resource_version(metadata.resource_version);
  return check();
}

Result<> Envelope::error(Value& status) {
  int code = 0;
  std::string_view message;
  status.fields([&](Value& field) {
    if (field.is(3, "message")) message = field.text();
    if (field.is(6, "code")) code = field.int32();
  });
  sink_.status(code, message);
  return check();
}

}  // namespace trimtab::wire
