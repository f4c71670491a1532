#include "adapters/http/client.hpp"

#include <algorithm>
#include <atomic>
#include <climits>
#include <future>
#include <map>
#include <mutex>

#include "adapters/http/bulk.hpp"
#include "adapters/http/sockets.hpp"
#include "adapters/http/threads.hpp"
#include "adapters/http/transfer.hpp"

namespace trimtab::http {

/// libcurl forbids most calls from inside its callbacks, so whatever touches a handle goes through `post`.
class Client::Loop {
 public:
  Loop() {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    multi_ = curl_multi_init();
    bulk_.emplace();
    thread_ = start_thread("http", [this](const std::stop_token&) { work(); });
  }

  ~Loop() {
    post([this] { stopping_ = true; });
    thread_.join();
    curl_multi_cleanup(multi_);
    bulk_.reset();
  }

  Id next_id() { return ++last_id_; }

  void post(std::function<void()> action) {
    const std::lock_guard lock(mutex_);
    posted_.push_back(std::move(action));
    if (posted_.size() == 1) curl_multi_wakeup(multi_);
  }

  /// At once on the loop's thread, else posted.
  void dispatch(std::function<void()> action) {
    if (current_ == this) return action();
    post(std::move(action));
  }

  void add_transfer(Id id, const std::shared_ptr<Transfer>& transfer) {
    transfers_.emplace(id, transfer);
    unstarted_.push_back(id);
  }

  void add_timer(Id id, Clock::time_point due, std::function<void()> action) {
    timers_.emplace(std::pair(due, id), std::move(action));
    timer_due_.emplace(id, due);
  }

  /// Null once it has ended.
  Transfer* find(Id id) {
    const auto found = transfers_.find(id);
    return found == transfers_.end() ? nullptr : found->second.get();
  }

  void cancel(Id id) {
    if (const auto timer = timer_due_.extract(id)) timers_.erase({timer.mapped(), id});
    if (Transfer* transfer = find(id)) {
      transfer->mute();
      post([this, id] { remove(id); });
    }
  }

  bool is_current() const { return current_ == this; }

 private:
  void work() {
    current_ = this;
    while (true) {
      run_posted();
      if (stopping_) break;
      fire_timers();
      start_transfers();
      int running = 0;
      curl_multi_perform(multi_, &running);
      const int patience = bulk_->drain();
      finish_transfers(multi_);
      finish_transfers(bulk_->multi());
      expire_transfers();
      curl_multi_poll(multi_, nullptr, 0, std::min(patience, milliseconds_to_sleep()), nullptr);
    }
    while (!transfers_.empty()) remove(transfers_.begin()->first);
  }

  CURLM* multi_for(const Transfer& transfer) const { return transfer.dedicated() ? bulk_->multi() : multi_; }

  void run_posted() {
    std::vector<std::function<void()>> actions;
    {
      const std::lock_guard lock(mutex_);
      actions.swap(posted_);
    }
    for (const auto& action : actions) action();
  }

  void fire_timers() {
    const Clock::time_point now = Clock::now();
    while (!timers_.empty() && timers_.begin()->first.first <= now) {
      const auto timer = timers_.extract(timers_.begin());
      timer_due_.erase(timer.key().second);
      timer.mapped()();
    }
  }

  void start_transfers() {
    for (const Id id : std::exchange(unstarted_, {})) {
      Transfer* transfer = find(id);
      if (transfer == nullptr) continue;
      if (const Result<> prepared = transfer->prepare(); !prepared) {
        remove(id)->fail(prepared.error());
        continue;
      }
      sockets_.track(transfer->easy());
      ids_.emplace(transfer->easy(), id);
      curl_multi_add_handle(multi_for(*transfer), transfer->easy());
    }
  }

  void finish_transfers(CURLM* multi) {
    int left = 0;
    while (const CURLMsg* message = curl_multi_info_read(multi, &left)) {
      const CURLcode code = message->data.result;  // Removing the handle frees the message.
      remove(ids_.at(message->easy_handle))->finish(code);
    }
  }

  void expire_transfers() {
    const Clock::time_point now = Clock::now();
    std::vector<Id> expired;
    for (const auto& [id, transfer] : transfers_) {
      if (transfer->expiry() <= now) expired.push_back(id);
    }
    for (const Id id : expired) {
      // Half, since acknowledgements of the request itself may have come after it was sent.
      sockets_.drop_if_silent(find(id)->easy(), find(id)->quiet_for() / 2);
      remove(id)->expire();
    }
  }

  std::shared_ptr<Transfer> remove(Id id) {
    const auto entry = transfers_.extract(id);
    if (!entry) return nullptr;
    if (ids_.erase(entry.mapped()->easy()) != 0)
      curl_multi_remove_handle(multi_for(*entry.mapped()), entry.mapped()->easy());
    return entry.mapped();
  }

  int milliseconds_to_sleep() const {
    if (!unstarted_.empty()) return 0;
    Clock::time_point due = timers_.empty() ? Clock::time_point::max() : timers_.begin()->first.first;
    for (const auto& [id, transfer] : transfers_) due = std::min(due, transfer->expiry());
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(due - Clock::now());
    return static_cast<int>(std::clamp<std::int64_t>(wait.count(), 0, INT_MAX));
  }

  static inline thread_local const Loop* current_ = nullptr;

  std::atomic<Id> last_id_ = 0;
  std::mutex mutex_;
  std::vector<std::function<void()>> posted_;

  // The loop's thread owns the rest.
  CURLM* multi_ = nullptr;
  /// For dedicated transfers. One HTTP/1.1 connection in a pool would make libcurl stop multiplexing to that host.
  std::optional<Bulk> bulk_;
  Sockets sockets_;
  std::map<Id, std::shared_ptr<Transfer>> transfers_;
  std::map<CURL*, Id> ids_;
  std::vector<Id> unstarted_;
  std::map<std::pair<Clock::time_point, Id>, std::function<void()>> timers_;
  std::map<Id, Clock::time_point> timer_due_;
  bool stopping_ = false;
  std::jthread thread_;
};

Client::Client() : loop_(std::make_unique<Loop>()) {}
Client::~Client() = default;

Client::Id Client::send(Request request, OnReply on_reply) {
  return stream(std::move(request), {.on_end = std::move(on_reply)});
}

Client::Id Client::stream(Request request, StreamHandlers handlers) {
  const Id id = loop_->next_id();
  auto transfer = std::make_shared<Transfer>(std::move(request), std::move(handlers));
  loop_->dispatch([loop = loop_.get(), id, transfer = std::move(transfer)] { loop->add_transfer(id, transfer); });
  return id;
}

Reply Client::fetch(Request request) {
  const auto reply = std::make_shared<std::promise<Reply>>();
  send(std::move(request), [reply](Reply answer) { reply->set_value(std::move(answer)); });
  return reply->get_future().get();
}

void Client::pause(Id stream) {
  loop_->dispatch([loop = loop_.get(), stream] {
    if (Transfer* transfer = loop->find(stream)) transfer->pause();
  });
}

void Client::resume(Id stream) {
  post([loop = loop_.get(), stream] {
    if (Transfer* transfer = loop->find(stream)) transfer->resume();
  });
}

Client::Id Client::after(Duration delay, std::function<void()> action) {
  const Id id = loop_->next_id();
  loop_->dispatch([loop = loop_.get(), id, due = Clock::now() + delay, action = std::move(action)]() mutable {
    loop->add_timer(id, due, std::move(action));
  });
  return id;
}

void Client::post(std::function<void()> action) { loop_->post(std::move(action)); }

void Client::run(const std::function<void()>& action) {
  if (loop_->is_current()) return action();
  const auto done = std::make_shared<std::promise<void>>();
  post([&action, done] {
    action();
    done->set_value();
  });
  done->get_future().wait();
}

void Client::cancel(Id id) {
  run([&] { loop_->cancel(id); });
}

}  // namespace trimtab::http
