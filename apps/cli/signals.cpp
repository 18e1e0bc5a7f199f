#include "signals.hpp"

#include <atomic>
#include <csignal>

namespace mjpegcl::cli {
namespace {

std::atomic<int> signal_number;
std::atomic<bool> is_stopped;

} // namespace

void catch_signals() {
  struct sigaction action {};
  action.sa_handler = [](int number) { signal_number = number; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int caught_signal() {
  return signal_number;
}

void stop_reading() {
  is_stopped = true;
}

bool reading_is_stopped() {
  return is_stopped || signal_number != 0;
}

} // namespace mjpegcl::cli
