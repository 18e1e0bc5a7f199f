#include "pipeline/pipeline.hpp"

#include "memory/host_memory.hpp"
#include "picture/checks.hpp"
#include "runtime/resources.hpp"

#include <spdlog/logger.h>

#include <utility>

namespace mjpegcl {
namespace {

Options checked(Options options) {
  picture::check_options(options);
  const auto require_count = [](const char* what, int value, int most) {
    if (value >= 0 && value <= most) return;
    throw Error{ErrorCode::invalid_argument, fmt::format("{} must be 0 to {}", what, most)};
  };
  require_count("the number of threads", options.threads, 1024);
  require_count("the batch size", options.batch, 16384);
  require_count("the number of frames in flight", options.max_frames_in_flight, INT_MAX);
  require_count("the number of batches in flight", options.tuning.batches_in_flight,
                scheduler::most_lanes);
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

/// Whether the decoder can start on the CPU: the app has named no device, wants no frames in device
/// memory, and expects no long job.
bool can_start_without_device(const Options& options) {
  if (options.context || options.device != "auto" || options.memory != Memory::host) return false;
  return options.route == Route::libjpeg ||
         (options.route == Route::automatic &&
          !DeferredDevice::is_long(options.expected_bytes, options.threads));
}

std::optional<opencl::Device> choose_device(const Options& options) {
  if (options.context) {
    if (opencl::driver_is_inherited()) throw Error{ErrorCode::no_device, why_there_is_no_device()};
    return opencl::Device{options.context->context, options.context->device, -1};
  }
  std::optional<opencl::Device> device = opencl::open_device(options.device);
  if (!device && (options.route == Route::host || options.route == Route::device)) {
    throw Error{ErrorCode::no_device, fmt::format("the {} route needs an OpenCL device; {}",
                                                  name(options.route), opencl::describe_devices())};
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

Decoder::Pipeline::Pipeline(const Options& options) : given_{checked(options)}, engine_{given_} {
  Options& settled = engine_.options;
  if (settled.threads == 0) settled.threads = runtime::usable_cores();
  if (settled.memory == Memory::cuda && settled.device == "auto") settled.device = "cuda";
  if (!can_start_without_device(settled)) {
    open_device([&] { return choose_device(settled); });
    if (settled.memory == Memory::cuda) memory_to_share().require_cuda();
    start_kernel_route();
  } else if (settled.route == Route::automatic) {
    deferred_.emplace(settled);
    is_deferred_ = true;
  }

  settle_engine();
  engine_.workspaces.resize(engine_.lane_thread(scheduler::most_lanes) + 1);
  engine_.threads = std::make_unique<runtime::ThreadPool>(settled.threads);
  scheduler_ = std::make_unique<scheduler::Scheduler>(engine_);
  log_route();
}

void Decoder::Pipeline::attempt(const std::function<void()>& step) {
  try {
    opencl::translating(step);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_argument || !engine_.falls_back_after(error)) throw;
  }
}

void Decoder::Pipeline::open_device(const Opener& open) {
  attempt([&] {
    std::optional<opencl::Device> opened;
    engine_.profiler.time(Stage::open_device, [&] { opened = open(); });
    if (opened) {
      device_memory_ = std::make_shared<opencl::DeviceMemory>(std::move(*opened));
    } else {
      engine_.log->warn("decoding with libjpeg-turbo on the CPU, to host memory: {}",
                        why_there_is_no_device());
    }
  });
  runtime::watch_for_exit();
}

void Decoder::Pipeline::start_kernel_route() {
  const runtime::ExitDelay exit_delay;
  if (device() == nullptr || !wants_kernels(given_.route, *device()) || exit_delay.is_too_late())
    return;
  attempt([&] {
    kernels_ = std::make_unique<kernel_routes::BackEnd>(*device(), engine_,
                                                        given_.tuning.batches_in_flight);
  });
}

/// Gives the engine what depends on the device. The driver has taken its own memory by now.
void Decoder::Pipeline::settle_engine() {
  Options& settled = engine_.options;
  settled.memory_budget = engine_.buffers->configure(
      device_memory_, given_.memory_budget > 0 ? given_.memory_budget : default_budget(device()));
  if (given_.tuning.batches_in_flight == 0) {
    settled.tuning.batches_in_flight = kernels_ ? kernels_->lanes_for(settled.memory_budget) : 1;
  }
  engine_.device_memory = device_memory_;
  engine_.use(kernels_.get());
}

void Decoder::Pipeline::log_route() const {
  engine_.log->info("the {} route on {}, with {} threads", name(engine_.back_end().route()),
                    device() != nullptr ? device()->info.name : "the CPU", engine_.options.threads);
}

std::size_t Decoder::Pipeline::send(std::span<const Packet> packets,
                                    std::chrono::nanoseconds timeout) {
  if (!is_deferred_) return scheduler_->send(packets, timeout);
  // The caller may offer the same long list of packets many times.
  constexpr std::size_t most_to_look_at = 1024;
  packets = packets.first(std::min(packets.size(), most_to_look_at));
  if (DeferredDevice::is_needed_by(packets)) await_device();

  // If the mutex is taken, another thread may be waiting for the device, and this one must not.
  if (const std::unique_lock lock{deferred_mutex_, std::try_to_lock}; lock && deferred_) {
    deferred_->foresee(packets, engine_.libjpeg_time());
    const bool waits = deferred_->is_worth_waiting_for();
    if (waits || deferred_->is_ready()) adopt_deferred_device(waits);
  }
  const std::size_t taken = scheduler_->send(packets, timeout);
  if (const std::unique_lock lock{deferred_mutex_, std::try_to_lock}; lock && deferred_) {
    deferred_->note_sent(packets.first(taken));
  }
  return taken;
}

void Decoder::Pipeline::await_device() {
  if (!is_deferred_) return;
  const std::scoped_lock lock{deferred_mutex_};
  if (deferred_) adopt_deferred_device(true);
}

/// The caller holds the mutex.
void Decoder::Pipeline::adopt_deferred_device(bool is_awaited) {
  DeferredDevice deferred = std::exchange(deferred_, std::nullopt).value();
  open_device([&] { return deferred.take(); });
  start_kernel_route();
  scheduler_->change_engine([&] {
    settle_engine();
    engine_.is_warming_up = kernels_ && !is_awaited;
  });
  is_deferred_ = false;
  if (device() != nullptr) log_route();
}

opencl::DeviceMemory& Decoder::Pipeline::memory_to_share() const {
  if (!device_memory_) throw memory::no_device_to_share();
  return *device_memory_;
}

std::size_t Decoder::Pipeline::release_idle_memory() {
  const bool has_device = !is_deferred_ && device_memory_;
  return engine_.buffers->free_idle() + (has_device ? device_memory_->free_idle() : 0);
}

std::shared_ptr<std::uint8_t[]> Decoder::Pipeline::allocate_for_packets(std::size_t bytes) {
  const bool uploads_scans = !is_deferred_ && engine_.back_end().route() == Route::device &&
                             !device()->info.shares_host_memory;
  try {
    if (uploads_scans && bytes > 0) return engine_.packet_buffers->allocate(*device_memory_, bytes);
  } catch (const Error& error) {
    engine_.log->info("packets get ordinary memory: {}", error.what());
  }
  return memory::allocate_on_host(bytes);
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
