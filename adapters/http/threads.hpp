#pragma once

#include <functional>
#include <thread>

namespace trimtab::http {

/// Starts a thread that takes no signals: they are the program's, and a write to a closed connection must not
/// raise one.
std::jthread start_thread(const char* name, std::function<void(const std::stop_token&)> work);

}  // namespace trimtab::http
