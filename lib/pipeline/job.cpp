#include "pipeline/job.hpp"

#include "jpeg/unstuff.hpp"
#include "pipeline/storage.hpp"
#include "reference/render.hpp"

namespace mjpegcl::pipeline {
namespace {

void copy_pixels(const Frame& from, const Frame& to) {
  for (std::size_t index = 0; index < from.plane_count; ++index) {
    const Plane& source = from.planes[index];
    const Plane& target = to.planes[index];
    const bool one_piece = source.pitch == source.row_bytes && target.pitch == source.row_bytes;
    const int rows_at_once = one_piece ? source.height : 1;
    for (int y = 0; y < source.height; y += rows_at_once) {
      jpeg::stream(source.row(y).data(), picture::writable_row(target, y),
                   source.row_bytes * rows_at_once);
    }
  }
  jpeg::finish_streaming();
}

/// Decodes to a frame in host memory, and returns what is wrong with the packet.
jpeg::Damage run_libjpeg(const picture::FramePlan& plan, const Options& options, const Frame& frame,
                         jpeg::HostHuffman& huffman) {
  jpeg::Damage worst = jpeg::Damage::none;
  for (std::size_t field = 0; field < plan.field_count; ++field) {
    const jpeg::Header& header = plan.fields[field];
    const jpeg::Damage warned = reference::render(plan, field, options, frame);
    worst = std::max(worst, header.libjpeg_reason.empty() ? huffman.check(header) : warned);
  }
  return worst;
}

} // namespace

void Job::examine(const Engine& engine) {
  frame = {.index = index};
  waits_for_app = false;
  try {
    plan = picture::plan_frame(packet, engine.options, frame);
    if (packet.destination) {
      packet.destination->check(frame, engine.device ? &*engine.device : nullptr);
      waits_for_app = packet.destination->is_busy();
    }
    frame.route = engine.options.route;
    next = frame.route == Route::libjpeg ? Next::libjpeg : Next::kernels;
    for (const jpeg::Header& header : std::span{plan.fields}.first(plan.field_count)) {
      if (next == Next::kernels && (!header.libjpeg_reason.empty() || !could_be_whole(header))) {
        leave_to_libjpeg(header.libjpeg_reason);
      }
    }
  } catch (const std::exception& error) {
    fail(error);
  }
}

void Job::finish_on_cpu(Engine& engine, Workspace& workspace) noexcept {
  try {
    if (next == Next::copy) {
      engine.profiler.time(Stage::copy, [&] { copy_to_destination(); });
    } else {
      decode_with_libjpeg(engine, workspace);
    }
    next = Next::nothing;
  } catch (const std::exception& error) {
    fail(error);
  }
}

void Job::copy_to_destination() {
  const Frame decoded = frame;
  place_in(packet.destination, frame);
  copy_pixels(decoded, frame);
}

void Job::decode_with_libjpeg(Engine& engine, Workspace& workspace) {
  if (goes_to(Memory::host)) place_in(packet.destination, frame);
  Frame on_host = frame;
  if (frame.memory == Memory::device) picture::allocate_on_heap(on_host, workspace.pixels);
  engine.profiler.time(Stage::libjpeg, [&] {
    reference::set_status(frame, plan,
                          run_libjpeg(plan, engine.options, on_host, workspace.huffman));
  });
  if (frame.memory == Memory::host) return;
  opencl::translating([&] {
    if (workspace.upload_queue() == nullptr) {
      workspace.upload_queue = {engine.device->context, engine.device->device};
    }
    if (waits_for_app) cl::Event::waitForEvents(packet.destination->after);
    transfer_pixels(Direction::upload, on_host, frame, workspace.upload_queue);
  });
}

void Job::leave_to_libjpeg(std::string_view reason) {
  next = Next::libjpeg;
  frame.route = Route::libjpeg;
  frame.reason = reason;
}

void Job::fail(const std::exception& error) {
  picture::fail(frame, error);
  next = Next::nothing;
}

bool Job::goes_to(Memory memory) const {
  return packet.destination && packet.destination->memory == memory;
}

std::size_t Job::pixels() const {
  return plan.field_count * plan.fields[0].width * plan.fields[0].height;
}

} // namespace mjpegcl::pipeline
