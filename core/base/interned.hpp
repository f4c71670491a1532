#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <absl/functional/function_ref.h>

namespace trimtab {

/// The process-wide table behind `Interned`. Safe to use from any thread.
namespace pool {

struct Entry {
  Entry(const void* of_type, std::size_t with_hash) : type(of_type), hash(with_hash) {}
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  virtual ~Entry() = default;

  const void* type;
  std::size_t hash;
  std::atomic<std::uint32_t> references{1};
};

/// Takes a reference to the entry that `equals` accepts, which `make` creates if there is none.
Entry* acquire(const void* type, std::size_t hash, absl::FunctionRef<bool(const Entry&)> equals,
               absl::FunctionRef<std::unique_ptr<Entry>()> make);
void release(Entry* entry) noexcept;
/// How many distinct values are alive.
std::size_t size();

}  // namespace pool

/// An immutable value stored once however many objects hold it, and freed with its last holder. Equal values have
/// the same address, so comparing and hashing cost one word. `T` needs `==` and a free `hash_value`.
template <class T>
class Interned {
 public:
  /// Holds `T{}`, at no cost.
  Interned() = default;
  explicit Interned(const T& value) : Interned(value, hash_value(value)) {}
  /// For a `key` that compares with `T` and converts to it, which spares a copy when the value is already known.
  template <class Key>
  Interned(const Key& key, std::size_t hash) {
    if (blank() == key) return;
    entry_ = pool::acquire(
        &type_tag, hash, [&](const pool::Entry& known) { return static_cast<const Holder&>(known).value == key; },
        [&]() -> std::unique_ptr<pool::Entry> { return std::make_unique<Holder>(hash, T(key)); });
  }
  Interned(const Interned& other) : entry_(other.entry_) {
    if (entry_) entry_->references.fetch_add(1, std::memory_order_relaxed);
  }
  Interned(Interned&& other) noexcept : entry_(std::exchange(other.entry_, nullptr)) {}
  Interned& operator=(Interned other) noexcept {
    std::swap(entry_, other.entry_);
    return *this;
  }
  ~Interned() {
    if (entry_) pool::release(entry_);
  }

  const T& operator*() const { return entry_ ? static_cast<const Holder*>(entry_)->value : blank(); }
  const T* operator->() const { return &**this; }
  /// Whether the value is `T{}`.
  bool is_blank() const { return entry_ == nullptr; }
  /// The hash of the value, which unlike its address is the same for equal values in every run.
  std::size_t hash() const { return entry_ ? entry_->hash : 0; }

  bool operator==(const Interned&) const = default;
  template <class State>
  friend State AbslHashValue(State state, const Interned& value) {
    return State::combine(std::move(state), value.entry_);
  }

 private:
  struct Holder final : pool::Entry {
    Holder(std::size_t with_hash, T held) : Entry(&type_tag, with_hash), value(std::move(held)) {}
    T value;
  };

  static const T& blank() {
    static const T value{};
    return value;
  }

  static inline char type_tag = 0;
  pool::Entry* entry_ = nullptr;
};

}  // namespace trimtab
