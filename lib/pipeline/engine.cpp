#include "pipeline/engine.hpp"

#include "picture/geometry.hpp"

#include <spdlog/logger.h>
#include <unistd.h>

namespace mjpegcl::pipeline {
namespace {

constexpr std::size_t full_hd = std::size_t{1920} * 1080;

const Options& checked(const Options& options) {
  picture::check_options(options);
  const auto require_count = [](const char* what, int value, int most) {
    if (value >= 0 && value <= most) return;
    throw Error{ErrorCode::invalid_argument, fmt::format("{} must be 0 to {}", what, most)};
  };
  require_count("the number of threads", options.threads, 1024);
  require_count("the batch size", options.batch, 16384);
  require_count("the number of frames in flight", options.max_frames_in_flight, INT_MAX);
  require_count("the number of batches in flight", options.tuning.batches_in_flight, 64);
  require_count("the work-group size", options.tuning.work_group_size, 1024);
  if (options.route < Route::automatic || options.route > Route::libjpeg) {
    throw Error{ErrorCode::invalid_argument, "the route is unknown"};
  }
  return options;
}

std::optional<opencl::Device> choose_device(const Options& options, spdlog::logger& log) {
  if (options.context) return opencl::Device{options.context->context, options.context->device, -1};
  const bool automatic = options.device == "auto";
  if (automatic && options.route == Route::libjpeg && options.memory == Memory::host) return {};

  std::optional<opencl::Device> device = opencl::open_device(options.device);
  if (!device && (options.route == Route::host || options.route == Route::device)) {
    throw Error{ErrorCode::no_device, fmt::format("the {} route needs an OpenCL device; {}",
                                                  name(options.route), opencl::describe_devices())};
  }
  if (!device) {
    log.warn("decoding with libjpeg-turbo on the CPU, to host memory: OpenCL finds no device{}{}",
             opencl::nvidia_gpu_is_hidden() ? "; " : "",
             opencl::nvidia_gpu_is_hidden() ? opencl::hidden_gpu_hint : "");
  } else if (automatic && device->is_cpu() && opencl::nvidia_gpu_is_hidden()) {
    log.warn(opencl::hidden_gpu_hint);
  }
  return device;
}

Route fastest_route(const std::optional<opencl::Device>& device) {
  if (!device) return Route::libjpeg;
  return device->info.type == DeviceType::gpu ? Route::device : Route::host;
}

std::size_t default_budget(const std::optional<opencl::Device>& device) {
  const std::size_t memory =
      device ? device->info.memory_bytes : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min<std::size_t>(8'000'000'000, memory / 4);
}

} // namespace

Engine::Engine(const Options& given)
    : options{checked(given)}, log{make_logger(options)}, profiler{options.profile} {
  profiler.time(Stage::open_device, [&] { device = choose_device(options, *log); });
  if (!device) options.memory = Memory::host;
  if (options.route == Route::automatic) options.route = fastest_route(device);
  if (options.threads == 0) options.threads = std::max(usable_cores(), 1);
  if (options.memory_budget == 0) options.memory_budget = default_budget(device);
  if (options.tuning.batches_in_flight == 0) {
    // One for each step that can overlap: CPU work, upload, the kernels' tails, and download.
    options.tuning.batches_in_flight = options.route == Route::libjpeg ? 1
                                       : device->is_cpu()              ? 3
                                                                       : 6;
  }

  if (options.route != Route::libjpeg) programs.emplace(*device, options, *log, profiler);
  workspaces.resize(options.threads);
  threads = std::make_unique<ThreadPool>(options.threads);
  buffers =
      std::make_shared<opencl::BufferPool>(device ? &*device : nullptr, options.memory_budget);
  log->info("the {} route on {}, with {} threads", name(options.route),
            device ? device->info.name : "the CPU", options.threads);
}

Engine::~Engine() {
  threads.reset();
  buffers->close();
}

std::size_t Engine::batch_pixels(Memory memory) const {
  // A batch on the libjpeg route is only a buffer. One on a CPU has few launches to pay for.
  if (options.route == Route::libjpeg) return full_hd / 8;
  if (device->is_cpu()) return full_hd * std::clamp(2 * options.threads, 4, 16);
  // Every thread gets a frame. To host memory the link sets the pace, and pinning is slow.
  if (options.route == Route::host) return full_hd * std::clamp(options.threads * 3 / 4, 4, 32);
  if (memory == Memory::device) return full_hd * 64;
  return full_hd * (picture::is_packed_rgb(options.format) ? 4 : 10);
}

std::size_t Engine::batch_bytes() const {
  // Two more shares are for frames that wait to be received, and those that the caller has.
  return options.memory_budget / (options.tuning.batches_in_flight + 2);
}

} // namespace mjpegcl::pipeline
