#include "scheduler/job.hpp"

#include "jpeg/scan_bytes.hpp"
#include "picture/destination.hpp"
#include "picture/status.hpp"
#include "scheduler/engine.hpp"

namespace mjpegcl::scheduler {

using picture::for_each_live_output;

namespace {

/// Throws Error unless a decoder with this device, if any, can write the output where it is wanted.
void check_memory(const Output& request, const Frame& output, memory::DeviceMemory* device) {
  if (request.destination) return request.destination->check(output, device);
  if (request.memory != Memory::cuda) return;
  if (device == nullptr) throw memory::no_device_to_share();
  device->require_cuda();
}

void prefetch(const void* memory, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += jpeg::cache_line) {
    __builtin_prefetch(static_cast<const char*>(memory) + at, 0, 2);
  }
}

template <typename Element>
void prefetch_first(const std::vector<Element>& elements) {
  if (elements.capacity() > 0) prefetch(elements.data(), sizeof(Element));
}

} // namespace

void Job::prefetch_for_caller() const {
  prefetch(this, reinterpret_cast<const char*>(&plan) - reinterpret_cast<const char*>(this));
}

void Job::prefetch_for_lane() const {
  constexpr std::size_t usual_headers = 640;
  prefetch(packet.data.data(), std::min(packet_bytes, usual_headers));
  prefetch(this, sizeof *this);
  prefetch_first(plan.outputs);
  prefetch_first(plan.geometries);
  prefetch_first(plan.renderings);
}

bool Job::has_busy_destination() const {
  const auto is_busy = [](const auto& destination) {
    return destination && destination->is_busy();
  };
  return is_busy(packet.destination) ||
         std::ranges::any_of(packet.outputs, is_busy, &Output::destination);
}

void Job::examine(const Engine& engine) {
  frame = {.index = index};
  next = Next::decode;
  try {
    plan.read(packet, engine.options, frame);
    for_each_live_output(frame, [&](Frame& output, std::size_t number) {
      try {
        check_memory(plan.outputs[number].request, output, engine.device_memory.get());
      } catch (const Error& error) {
        picture::fail_output(output, error);
      }
    });
    choose_steps();
  } catch (const std::exception& error) {
    fail(error);
  }
}

void Job::choose_steps() {
  plan.choose_steps(frame);
  if (plan.renderings.empty()) next = Next::nothing;
}

void Job::leave_to_libjpeg(std::string_view reason) {
  next = Next::libjpeg;
  for_each_live_output(frame, [&](Frame& output, std::size_t /*number*/) {
    output.route = Route::libjpeg;
    output.reason = reason;
  });
}

void Job::set_decoded(Route route, jpeg::Damage damage) {
  picture::set_status(frame, damage, plan.lacks_field);
  next = Next::nothing;
  for_each_live_output(frame, [&](Frame& output, std::size_t number) {
    output.route = route;
    if (has_destination_in(Memory::host, number)) next = Next::copy;
  });
}

void Job::fail(const std::exception& error) {
  picture::fail_frame(frame, error);
  next = Next::nothing;
}

void Job::fail_output(std::size_t number, const std::exception& error) {
  picture::fail_output(frame.output(number), error);
  choose_steps();
}

void Job::release_packet() {
  // The vectors keep their memory, so that send() needs none for the next packet.
  std::vector<Output> outputs = std::move(packet.outputs);
  outputs.clear();
  packet = {.outputs = std::move(outputs)};
  plan.outputs.clear();
}

bool Job::has_destination_in(Memory memory, std::size_t number) const {
  return destination(number) && destination(number)->memory == memory;
}

std::size_t Job::pixels() const {
  std::size_t resized = 0;
  for (const picture::Resize& resize : plan.resizes) {
    resized += static_cast<std::size_t>(resize.across.length) * resize.down.length;
  }
  return std::max(plan.field_count * plan.fields[0].width * plan.fields[0].height, resized);
}

} // namespace mjpegcl::scheduler
