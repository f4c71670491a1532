#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "adapters/http/message.hpp"

namespace trimtab::http {

/// An HTTP client and timer loop on a thread of its own, which sleeps until there is something to do.
///
/// Requests to one endpoint share an HTTP/2 connection. Redirects are not followed. Callbacks run one at a time on
/// the client's thread, never inside the call that registered them, and must not throw. What may not wait behind
/// another's callbacks or bytes gets a client of its own. Every method may be called from any thread and, except
/// `fetch` and the destructor, from a callback.
class Client {
 public:
  /// Names a request or a timer. Never zero.
  using Id = std::uint64_t;

  Client();
  /// Drops whatever is under way without calling back.
  ~Client();

  Id send(Request request, OnReply on_reply);
  Id stream(Request request, StreamHandlers handlers);
  /// Sends and waits.
  Reply fetch(Request request);

  /// Stops and restarts a stream's `on_data`, and with it the sender.
  void pause(Id stream);
  void resume(Id stream);

  Id after(Duration delay, std::function<void()> action);
  /// Runs `action` on the client's thread soon, in the order posted.
  void post(std::function<void()> action);
  /// Runs `action` on the client's thread and waits for it.
  void run(const std::function<void()>& action);

  /// Ends a request or timer. Once this returns, it calls back no more. An id that has ended is ignored.
  void cancel(Id id);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace trimtab::http
