#include "runtime/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace mjpegcl::runtime {
namespace {

using namespace std::chrono_literals;

// These have no destructors and no locks, so they work at any point of a fork or an exit.
std::atomic<unsigned> forks = 0;
std::atomic<bool> is_exiting = false;
std::atomic<int> delays = 0;
thread_local int own_delays = 0;

/// A thread that calls exit() from a callback or a signal handler does not wait for itself, and a
/// device that hangs does not keep the process alive.
void wait_for_delays() {
  if (is_exiting.exchange(true)) return;
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  while (delays > own_delays && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }
}

/// A handler given to atexit() runs too late for the static objects that a compiler makes after it
/// was registered. But exit() destroys the calling thread's own objects ahead of all static ones,
/// and the main thread's are destroyed at no other time.
void watch_main_thread() {
  struct Watch {
    ~Watch() { wait_for_delays(); }
  };
  if (gettid() != getpid()) return;
  thread_local const Watch watch;
}

[[maybe_unused]] const int on_load = [] {
  watch_main_thread();
  std::atexit(wait_for_delays); // For an exit while the driver is still being loaded.
  return pthread_atfork(nullptr, nullptr, [] {
    ++forks;
    delays = own_delays;
  });
}();

} // namespace

Origin::Origin() : generation_{forks} {}

bool Origin::is_inherited() const noexcept {
  return generation_ != forks.load(std::memory_order_relaxed);
}

ExitDelay::ExitDelay() {
  ++own_delays;
  ++delays;
  too_late_ = is_exiting;
}

ExitDelay::~ExitDelay() {
  --delays;
  --own_delays;
}

void watch_for_exit() {
  watch_main_thread();
  [[maybe_unused]] static const int for_other_threads = std::atexit(wait_for_delays);
}

} // namespace mjpegcl::runtime
