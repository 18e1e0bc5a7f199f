#pragma once

#include <chrono>
#include <functional>

#include <sys/resource.h>

namespace mjpegcl::bench {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Milliseconds = std::chrono::duration<double, std::milli>;
using Microseconds = std::chrono::duration<double, std::micro>;

/// Of all threads of this process, the drivers' too, and of the programs that it has waited for.
inline Seconds cpu_time() {
  const auto of = [](auto who) {
    rusage usage{};
    getrusage(who, &usage);
    return std::chrono::seconds{usage.ru_utime.tv_sec + usage.ru_stime.tv_sec} +
           std::chrono::microseconds{usage.ru_utime.tv_usec + usage.ru_stime.tv_usec};
  };
  return of(RUSAGE_SELF) + of(RUSAGE_CHILDREN);
}

struct Spent {
  Seconds wall{};
  Seconds cpu{};

  Spent& operator+=(const Spent& more) {
    wall += more.wall;
    cpu += more.cpu;
    return *this;
  }
  /// How many cores were busy, on average.
  [[nodiscard]] double cores() const { return cpu / wall; }
};

inline Seconds wall_time_of(const std::function<void()>& work) {
  const Clock::time_point begin = Clock::now();
  work();
  return Clock::now() - begin;
}

inline Spent time_of(const std::function<void()>& work) {
  const Seconds cpu_before = cpu_time();
  const Seconds wall = wall_time_of(work);
  return {wall, cpu_time() - cpu_before};
}

} // namespace mjpegcl::bench
