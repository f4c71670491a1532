#include <algorithm>

#include <fmt/core.h>
#include <protozero/varint.hpp>

#include "adapters/wire/envelope.hpp"
#include "adapters/wire/format/protobuf.hpp"
#include "adapters/wire/limits.hpp"

namespace trimtab::wire {
namespace {

/// Precedes a `runtime.Unknown`, whose field 2 holds the object or list.
constexpr std::string_view protobuf_magic{"k8s\0", 4};

/// Hands a stream on in pieces whose size the reader names, copying only those that straddle two chunks.
class PieceDecoder : public StreamDecoder {
 public:
  Result<> feed(std::string_view bytes) final {
    while (partial_.size() + bytes.size() >= wanted_) {
      std::string_view piece = bytes.substr(0, wanted_ - partial_.size());
      bytes.remove_prefix(piece.size());
      if (!partial_.empty()) piece = partial_.append(piece);
      const Result<std::uint64_t> next = take(piece);
      partial_.clear();
      if (!next) return failure(next.error());
      if (*next > max_object_bytes) {
        return failure(fmt::format("an object is larger than the limit of {} MiB", max_object_bytes >> 20U));
      }
      wanted_ = *next;
    }
    partial_.append(bytes);
    return {};
  }

 protected:
  /// Returns the size of the next piece. The first has four bytes.
  virtual Result<std::uint64_t> take(std::string_view piece) = 0;
  bool inside_piece() const { return !partial_.empty(); }

 private:
  std::string partial_;
  std::size_t wanted_ = 4;
};

/// Every field of the wrapper and of the list in it is a tag, a length and that many bytes.
class ProtobufList final : public PieceDecoder {
 public:
  ProtobufList(Kind kind, Sink& sink) : envelope_(kind, sink) {}

  Result<> finish() override {
    if (!list_seen_ || list_left_ > 0 || step_ != Step::tag) return failure("the body ends before the list does");
    return {};
  }

 private:
  enum class Step : std::uint8_t { magic, tag, length, body };

  Result<std::uint64_t> take(std::string_view piece) override {
    if (step_ == Step::tag) in_list_ = list_left_ > 0;
    if (in_list_) {
      if (piece.size() > list_left_) return failure("an item reaches past the end of the list");
      list_left_ -= piece.size();
    }
    switch (std::exchange(step_, Step::tag)) {
      case Step::magic:
        if (piece != protobuf_magic) return failure("the body is not Kubernetes protobuf");
        return 1;
      case Step::tag:
        if ((static_cast<unsigned char>(piece[0]) & 0x87U) != 2) return failure("the list is not valid protobuf");
        number_ = static_cast<unsigned char>(piece[0]) >> 3U;
        length_.clear();
        step_ = Step::length;
        return 1;
      case Step::length:
        return take_length(piece[0]);
      case Step::body:
        return take_body(piece);
    }
    std::unreachable();
  }

  Result<std::uint64_t> take_length(char byte) {
    length_ += byte;
    if (length_.size() >= protozero::max_varint_length) return failure("the list is not valid protobuf");
    if ((static_cast<unsigned char>(byte) & 0x80U) != 0) {
      step_ = Step::length;
      return 1;
    }
    const char* start = length_.data();
    const std::uint64_t length = protozero::decode_varint(&start, start + length_.size());
    if (in_list_ || number_ != 2) {
      step_ = Step::body;
      return length;
    }
    list_seen_ = true;
    list_left_ = length;
    return 1;
  }

  Result<std::uint64_t> take_body(std::string_view bytes) {
    if (!in_list_) return 1;
    Result<> taken;
    read_protobuf(envelope_.reading(), bytes, [&](Value& value) {
      if (number_ == 1) taken = envelope_.list_metadata(value);
      if (number_ == 2) taken = envelope_.item(value);
    });
    if (!taken) return failure(taken.error());
    return 1;
  }

  Envelope envelope_;
  Step step_ = Step::magic;
  unsigned number_ = 0;
  std::string length_;
  std::uint64_t list_left_ = 0;
  bool in_list_ = false;
  bool list_seen_ = false;
};

/// Each event follows its length, which is four bytes, big-endian.
class ProtobufWatch final : public PieceDecoder {
 public:
  ProtobufWatch(Kind kind, Sink& sink) : envelope_(kind, sink, ObjectReader::Order::any) {}

  Result<> finish() override {
    if (in_event_ || inside_piece()) return failure("the body ends in the middle of an event");
    return {};
  }

 private:
  Result<std::uint64_t> take(std::string_view piece) override {
    in_event_ = !in_event_;
    if (in_event_) {
      std::uint64_t length = 0;
      for (const char byte : piece) length = length << 8U | static_cast<unsigned char>(byte);
      return length;
    }
    if (auto taken = take_event(piece); !taken) return failure(taken.error());
    return 4;
  }

  /// The bytes of one field of `message`.
  std::string_view part(std::string_view message, std::uint32_t number, std::string_view name) {
    std::string_view found;
    read_protobuf(envelope_.reading(), message,
                  [&](Value& value) { value.field(number, name, [&](Value& field) { found = field.text(); }); });
    return found;
  }

  Result<> take_event(std::string_view event) {
    const std::string_view type = part(event, 1, "type");
    const std::string_view wrapped = part(part(event, 2, "object"), 1, "raw");
    if (!wrapped.starts_with(protobuf_magic)) return failure("a watch event is not Kubernetes protobuf");
    const std::string_view object = part(wrapped.substr(protobuf_magic.size()), 2, "raw");
    Result<> taken = envelope_.check();
    if (taken) read_protobuf(envelope_.reading(), object, [&](Value& value) { taken = envelope_.event(type, value); });
    return taken;
  }

  Envelope envelope_;
  bool in_event_ = false;
};

}  // namespace

std::unique_ptr<StreamDecoder> protobuf_list_decoder(Kind kind, Sink& sink) {
  return std::make_unique<ProtobufList>(kind, sink);
}

std::unique_ptr<StreamDecoder> protobuf_watch_decoder(Kind kind, Sink& sink) {
  return std::make_unique<ProtobufWatch>(kind, sink);
}

}  // namespace trimtab::wire
