// For LD_PRELOAD: sets a process's calendar clock an hour ahead for as long as the file TRIMTAB_SKEW_FILE exists.

#include <cstdlib>
#include <ctime>

#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const char* const file = std::getenv("TRIMTAB_SKEW_FILE");
  const auto status = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  if (clock == CLOCK_REALTIME && file != nullptr && access(file, F_OK) == 0) time->tv_sec += 3600;
  return status;
}
