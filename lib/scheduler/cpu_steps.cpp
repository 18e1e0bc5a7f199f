#include "scheduler/cpu_steps.hpp"

#include "fallback/decode.hpp"
#include "jpeg/scan_bytes.hpp"
#include "picture/destination.hpp"
#include "picture/status.hpp"

namespace mjpegcl::scheduler {
namespace {

using picture::for_each_live_output;

void copy_plane(const Plane& source, const Plane& target) {
  const bool one_piece = source.pitch == source.row_bytes && target.pitch == source.row_bytes;
  const int rows_at_once = one_piece ? source.height : 1;
  for (int y = 0; y < source.height; y += rows_at_once) {
    jpeg::stream(source.row(y).data(), picture::writable_row(target, y),
                 source.row_bytes * rows_at_once);
  }
}

void copy_to_destinations(Job& job) {
  for_each_live_output(job.frame, [&](Frame& output, std::size_t number) {
    if (!job.has_destination_in(Memory::host, number)) return;
    const std::shared_ptr<Storage> batch_buffer = output.storage;
    const std::array decoded = output.planes;
    place_in(job.destination(number), output);
    for (std::size_t plane = 0; plane < output.plane_count; ++plane) {
      copy_plane(decoded[plane], output.planes[plane]);
    }
  });
  jpeg::finish_streaming();
}

/// If the device fails, an output for an OpenCL buffer of ours may stay in host memory.
void upload(const Frame& on_host, Frame& output, bool may_stay, Engine& engine) {
  try {
    engine.device_memory->upload(on_host, output);
  } catch (const Error& error) {
    if (!may_stay || !engine.falls_back_after(error)) return picture::fail_output(output, error);
    output.memory = Memory::host;
    output.planes = on_host.planes;
    output.storage = on_host.storage;
  }
}

void decode_with_libjpeg(Job& job, Engine& engine, Workspace& workspace) {
  for_each_live_output(job.frame, [&](Frame& output, std::size_t number) {
    if (job.has_destination_in(Memory::host, number)) place_in(job.destination(number), output);
  });
  Frame on_host = job.frame;
  workspace.pixels.resize(std::max(workspace.pixels.size(), on_host.output_count()));
  for_each_live_output(on_host, [&](Frame& output, std::size_t number) {
    if (output.memory != Memory::host) picture::allocate_on_heap(output, workspace.pixels[number]);
  });

  engine.profiler.time(Stage::libjpeg, [&] {
    const jpeg::Damage damage =
        fallback::decode(job.plan, engine.options.limits, engine.taps, &workspace.huffman, on_host);
    picture::set_status(job.frame, damage, job.plan.lacks_field);
  });

  for_each_live_output(job.frame, [&](Frame& output, std::size_t number) {
    if (output.memory == Memory::host) return;
    const bool may_stay = !job.destination(number) && output.memory == Memory::device;
    upload(on_host.output(number), output, may_stay, engine);
    if (output.memory == Memory::host) workspace.pixels[number].reset(); // The frame has kept them.
  });
}

} // namespace

void finish_on_cpu(Job& job, Engine& engine, Workspace& workspace) noexcept {
  try {
    if (job.next == Job::Next::copy) {
      engine.profiler.time(Stage::copy, [&] { copy_to_destinations(job); });
    } else {
      const auto began = std::chrono::steady_clock::now();
      decode_with_libjpeg(job, engine, workspace);
      engine.add_libjpeg_time(std::chrono::steady_clock::now() - began);
    }
    job.next = Job::Next::nothing;
  } catch (const std::exception& error) {
    job.fail(error);
  }
}

} // namespace mjpegcl::scheduler
