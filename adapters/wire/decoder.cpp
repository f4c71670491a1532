#include "adapters/wire/decoder.hpp"

#include "adapters/wire/envelope.hpp"

namespace trimtab::wire {

std::unique_ptr<StreamDecoder> list_decoder(Kind kind, Format format, Sink& sink) {
  return format == Format::json ? json_list_decoder(kind, sink) : protobuf_list_decoder(kind, sink);
}

std::unique_ptr<StreamDecoder> watch_decoder(Kind kind, Format format, Sink& sink) {
  return format == Format::json ? json_watch_decoder(kind, sink) : protobuf_watch_decoder(kind, sink);
}

}  // namespace trimtab::wire
