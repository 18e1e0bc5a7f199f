#include "scheduler/engine.hpp"

#include <spdlog/logger.h>

namespace mjpegcl::scheduler {

Engine::Engine(const Options& given)
    : options{given}, log{runtime::make_logger(options)}, profiler{options.profile} {}

Engine::~Engine() {
  buffers->close();
}

void Engine::use(BackEnd* back_end) {
  back_end_ = back_end != nullptr ? back_end : libjpeg_.get();
}

bool Engine::is_automatic() const {
  return options.route == Route::automatic && (options.device == "auto" || options.context);
}

bool Engine::falls_back_after(const Error& failure) {
  // An app that names a route or a device wants to hear that it does not work.
  if (!is_automatic()) return false;
  if (!has_warned_.test_and_set()) {
    log->warn("decoding with libjpeg-turbo on the CPU, since the OpenCL device failed: {}",
              failure.what());
  }
  // A single failure may be temporary, for example when another process has filled the device's
  // memory for a while.
  constexpr int most_failures = 3;
  if (++failures_in_a_row_ >= most_failures) use(nullptr);
  return true;
}

} // namespace mjpegcl::scheduler
