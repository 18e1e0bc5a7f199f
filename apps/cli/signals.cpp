#include "signals.hpp"

#include <atomic>
#include <chrono>
#include <csignal>

namespace mjpegcl::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<int> signal_number;
std::atomic<Clock::time_point> first_signal_time;
std::atomic<bool> is_stopped;

/// A second signal kills the process only if it comes over a second after the first. `timeout`
/// sends its signal twice, to the process and to its group, and that must not kill it.
void note_signal(int number) {
  const auto now = Clock::now();
  Clock::time_point first{};
  if (first_signal_time.compare_exchange_strong(first, now)) {
    signal_number = number;
  } else if (now - first > std::chrono::seconds{1}) {
    die_of(number);
  }
}

} // namespace

void catch_signals() {
  struct sigaction action {};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int caught_signal() {
  return signal_number;
}

void die_of(int number) {
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void stop_reading() {
  is_stopped = true;
}

bool reading_is_stopped() {
  return is_stopped || signal_number != 0;
}

} // namespace mjpegcl::cli
