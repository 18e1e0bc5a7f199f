#include "pipeline/pipeline.hpp"

#include "picture/checks.hpp"
#include "runtime/resources.hpp"

#include <spdlog/logger.h>

namespace mjpegcl {
namespace {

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

std::string why_there_is_no_device() {
  return std::string{opencl::driver_is_inherited() ? opencl::inherited_driver_hint
                                                   : "OpenCL finds no device"};
}

std::optional<opencl::Device> choose_device(const Options& options, spdlog::logger& log) {
  if (options.context) {
    if (opencl::driver_is_inherited()) throw Error{ErrorCode::no_device, why_there_is_no_device()};
    return opencl::Device{options.context->context, options.context->device, -1};
  }
  const bool automatic = options.device == "auto";
  if (automatic && options.route == Route::libjpeg && options.memory == Memory::host) return {};

  std::optional<opencl::Device> device = opencl::open_device(options.device);
  if (!device && (options.route == Route::host || options.route == Route::device)) {
    throw Error{ErrorCode::no_device, fmt::format("the {} route needs an OpenCL device; {}",
                                                  name(options.route), opencl::describe_devices())};
  }
  if (!device) {
    log.warn("decoding with libjpeg-turbo on the CPU, to host memory: {}",
             why_there_is_no_device());
  }
  return device;
}

/// On a CPU, libjpeg-turbo's transform and colour are faster than our kernels, and need no
/// compiler.
bool wants_kernels(Route route, const opencl::Device& device) {
  return route == Route::automatic ? !device.is_cpu() : route != Route::libjpeg;
}

/// On a card, at most half of the decoder's buffers are in host memory.
std::size_t default_budget(const opencl::Device* device) {
  const bool is_card = device != nullptr && !device->info.shares_host_memory;
  return std::min<std::size_t>({8'000'000'000, runtime::usable_memory() / (is_card ? 2 : 4),
                                device != nullptr ? device->info.memory_bytes / 4 : SIZE_MAX});
}

} // namespace

Decoder::Pipeline::Pipeline(const Options& options) : engine_{checked(options)} {
  Options& settled = engine_.options;
  if (settled.threads == 0) settled.threads = std::max(runtime::usable_cores(), 1);
  if (settled.memory == Memory::cuda && settled.device == "auto") settled.device = "cuda";
  attempt([&] { engine_.profiler.time(Stage::open_device, [&] { open_device(); }); });
  if (settled.memory == Memory::cuda) memory_to_share().require_cuda();
  if (device() != nullptr && wants_kernels(options.route, *device())) {
    attempt([&] { start_kernel_route(); });
  }
  runtime::watch_for_exit();

  // The driver has taken its own memory by now.
  if (settled.memory_budget == 0) settled.memory_budget = default_budget(device());
  if (settled.tuning.batches_in_flight == 0) {
    settled.tuning.batches_in_flight = kernels_ ? kernels_->lanes_for(settled.memory_budget) : 1;
  }
  engine_.device_memory = device_memory_;
  engine_.buffers = std::make_shared<memory::BufferPool>(device_memory_, settled.memory_budget);
  engine_.workspaces.resize(engine_.lane_thread(engine_.spare_lane()) + 1);
  engine_.threads = std::make_unique<runtime::ThreadPool>(settled.threads);
  engine_.use(kernels_.get());
  scheduler_ = std::make_unique<scheduler::Scheduler>(engine_);
  engine_.log->info("the {} route on {}, with {} threads", name(engine_.back_end().route()),
                    device() != nullptr ? device()->info.name : "the CPU", settled.threads);
}

void Decoder::Pipeline::attempt(const std::function<void()>& step) {
  try {
    opencl::translating(step);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_argument || !engine_.falls_back_after(error)) throw;
  }
}

void Decoder::Pipeline::open_device() {
  if (std::optional<opencl::Device> chosen = choose_device(engine_.options, *engine_.log)) {
    device_memory_ = std::make_shared<opencl::DeviceMemory>(std::move(*chosen));
  }
}

void Decoder::Pipeline::start_kernel_route() {
  const runtime::ExitDelay exit_delay;
  if (exit_delay.is_too_late()) return;
  kernels_ = std::make_unique<kernel_routes::BackEnd>(*device(), engine_);
}

opencl::DeviceMemory& Decoder::Pipeline::memory_to_share() const {
  if (!device_memory_) throw memory::no_device_to_share();
  return *device_memory_;
}

std::size_t Decoder::Pipeline::release_idle_memory() {
  return engine_.buffers->free_idle() + (device_memory_ ? device_memory_->free_idle() : 0);
}

Configuration Decoder::Pipeline::configuration() const {
  const Options& options = engine_.options;
  return {.device = device() != nullptr ? std::optional{device()->info} : std::nullopt,
          .route = engine_.back_end().route(),
          .threads = options.threads,
          .batch = static_cast<int>(scheduler_->batch_frames()),
          .batches_in_flight = options.tuning.batches_in_flight,
          .max_frames_in_flight = static_cast<int>(scheduler_->max_frames_in_flight()),
          .work_group_size = kernels_ ? kernels_->work_group_size() : 0,
          .memory_budget = options.memory_budget,
          .peak_memory = engine_.buffers->peak()};
}

} // namespace mjpegcl
