#include "kernel_routes/back_end.hpp"

#include "kernel_routes/kernel_batch.hpp"

namespace mjpegcl::kernel_routes {
namespace {

std::unique_ptr<HuffmanRoute> make_route(Route wanted, const opencl::Device& device) {
  const bool on_device = wanted == Route::device ||
                         (wanted == Route::automatic && device.info.type == DeviceType::gpu);
  return on_device ? make_device_route() : make_host_route();
}

} // namespace

BackEnd::BackEnd(const opencl::Device& its_device, scheduler::Engine& its_engine, int lane_count)
    : device{its_device}, engine{its_engine}, huffman{make_route(engine.options.route, device)},
      programs{device, engine, huffman->uploads_scans()} {
  // An app that names a device or a route hears now if the kernels do not build. Otherwise they
  // are built when a frame needs them, so that a live one can go to libjpeg-turbo meanwhile.
  const Variant idct{.kind = Variant::Kind::idct, .scaled = engine.options.scale > 1};
  const std::vector<KernelShape> kernels =
      engine.is_automatic() ? programs.source(idct, device.max_work_group).kernels
                            : programs.get(idct).kernels;
  idct_group_ = static_cast<int>(kernels.front().group);
  if (huffman->uploads_scans() && !engine.is_automatic()) programs.get({Variant::Kind::huffman});

  // Enough lanes for all steps to overlap: CPU work, upload, the kernels' tails, and download.
  if (lane_count == 0) lane_count = device.is_cpu() ? 3 : huffman->gpu_lanes();
  for (int lane = 0; lane <= lane_count; ++lane) // The last is the spare one.
    lanes.emplace_back(device, programs, engine.profiler, lane);
}

/// With a small budget, a few batches are faster than many tiny ones, since every batch needs the
/// same number of launches.
int BackEnd::lanes_for(std::size_t budget) const {
  constexpr std::size_t least_for_a_lane = 160'000'000;
  return static_cast<int>(
      std::min(std::max<std::size_t>(budget / least_for_a_lane, 3), lanes.size() - 1));
}

scheduler::Workload BackEnd::workload() const {
  const int threads = engine.options.threads;
  if (!device.is_cpu()) return huffman->gpu_workload(threads);
  // Launches cost little on a CPU, so its batches can be small.
  return {.batch_pixels = full_hd_pixels * std::clamp(2 * threads, 4, 16)};
}

std::unique_ptr<scheduler::BatchDecoder> BackEnd::start_batch(std::size_t packet_bytes) {
  return std::make_unique<KernelBatch>(*this, packet_bytes);
}

} // namespace mjpegcl::kernel_routes
