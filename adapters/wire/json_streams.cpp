#include "adapters/wire/envelope.hpp"
#include "adapters/wire/format/json.hpp"
#include "adapters/wire/format/json_splitter.hpp"

namespace trimtab::wire {
namespace {

class JsonList final : public StreamDecoder {
 public:
  JsonList(Kind kind, Sink& sink) : envelope_(kind, sink) {}

  Result<> feed(std::string_view bytes) override { return splitter_.feed(bytes); }

  Result<> finish() override {
    if (!ended_) return failure("the body ends before the list does");
    return splitter_.finish();
  }

 private:
  Result<> take_item(std::string_view text) {
    Result<> taken;
    document_.load(text);
    document_.read([&](Value& object) { taken = envelope_.item(object); });
    if (!taken) return taken;
    // Bad syntax is damage in transit, and may have hidden the node of a pod.
    if (document_.malformed()) return failure("an item is not valid JSON");
    return {};
  }

  Result<> take_list(std::string_view text) {
    if (ended_) return failure("more text follows the list");
    Result<> taken;
    document_.load(text);
    document_.read([&](Value& list) {
      list.entries([&](std::string_view key, Value& field) {
        if (key == "metadata" && taken) taken = envelope_.list_metadata(field);
        if (key == "items") ended_ = true;
      });
    });
    if (taken) taken = envelope_.check();
    if (taken && !ended_) return failure("the body is not a list");
    return taken;
  }

  Envelope envelope_;
  JsonDocument document_{envelope_.reading()};
  JsonSplitter splitter_{[this](std::string_view text) { return take_list(text); },
                         [this](std::string_view text) { return take_item(text); }};
  bool ended_ = false;
};

class JsonWatch final : public StreamDecoder {
 public:
  JsonWatch(Kind kind, Sink& sink) : envelope_(kind, sink) {}

  Result<> feed(std::string_view bytes) override { return splitter_.feed(bytes); }
  Result<> finish() override { return splitter_.finish(); }

 private:
  Result<> take_event(std::string_view text) {
    document_.load(text);
    // The type may follow the object.
    std::string type;
    document_.read([&](Value& event) { event.field(1, "type", [&](Value& field) { type = field.text(); }); });
    if (auto sound = envelope_.check(); !sound) return sound;
    std::optional<Result<>> taken;
    document_.read([&](Value& event) {
      event.field(2, "object", [&](Value& object) {
        if (!taken) taken = envelope_.event(type, object);
      });
    });
    if (document_.malformed()) return failure("a watch event is not valid JSON");
    return taken.value_or(failure("a watch event has no object"));
  }

  Envelope envelope_;
  JsonDocument document_{envelope_.reading()};
  JsonSplitter splitter_{[this](std::string_view text) { return take_event(text); }};
};

}  // namespace

std::unique_ptr<StreamDecoder> json_list_decoder(Kind kind, Sink& sink) {
  return std::make_unique<JsonList>(kind, sink);
}

std::unique_ptr<StreamDecoder> json_watch_decoder(Kind kind, Sink& sink) {
  return std::make_unique<JsonWatch>(kind, sink);
}

}  // namespace trimtab::wire
