#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/base/result.hpp"
#include "core/model/kind.hpp"
#include "core/model/objects.hpp"

namespace trimtab::wire {

enum class Format : std::uint8_t { json, protobuf };

/// Where a decoder delivers.
class Sink {
 public:
  virtual ~Sink() = default;
  /// An item of a list, or an ADDED, MODIFIED or DELETED event. One that cannot be decoded comes marked `unreadable`.
  virtual void object(Change change) = 0;
  /// Names an object that could not be decoded, and why. It quotes none of the object's values.
  virtual void unreadable(std::string_view problem) = 0;
  /// The list's version; in a watch, that of each event after its object, and that of each bookmark.
  virtual void resource_version(std::string_view version) = 0;
  /// The list has another page.
  virtual void continue_token(std::string_view token) = 0;
  /// The server's estimate of how many items the further pages hold, if it gives one.
  virtual void remaining_items(std::size_t /*count*/) {}
  /// An ERROR event.
  virtual void status(int code, std::string_view message) = 0;
};

/// Decodes one response body as its bytes arrive, holding at most one object's worth of them.
class StreamDecoder {
 public:
  virtual ~StreamDecoder() = default;
  /// Fails if the framing is broken or past a limit; the stream is then useless.
  virtual Result<> feed(std::string_view bytes) = 0;
  /// Fails if the body ended before the list did, or in the middle of an event.
  virtual Result<> finish() = 0;
};

std::unique_ptr<StreamDecoder> list_decoder(Kind kind, Format format, Sink& sink);
std::unique_ptr<StreamDecoder> watch_decoder(Kind kind, Format format, Sink& sink);

}  // namespace trimtab::wire
