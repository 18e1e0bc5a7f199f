#include "scheduler/output_layout.hpp"

#include "layout.h"
#include "picture/destination.hpp"
#include "picture/status.hpp"

namespace mjpegcl::scheduler {

void place_outputs(Job& job, const memory::DeviceMemory* device, OutputExtents& extents) {
  picture::for_each_live_output(job.frame, [&](Frame& output, std::size_t number) {
    // The kernels cannot write the caller's host memory, so those outputs pass through ours.
    const bool for_host_destination = job.has_destination_in(Memory::host, number);
    if (job.destination(number) && (!for_host_destination || job.next == Job::Next::libjpeg)) {
      return place_in(job.destination(number), output);
    }
    const bool on_host = device == nullptr || for_host_destination ||
                         job.plan.outputs[number].request.memory == Memory::host;
    output.memory = on_host ? Memory::host : job.plan.outputs[number].request.memory;
    output.storage.reset();
    std::size_t& extent = extents.in(output.memory);
    extent = picture::lay_out_planes(
        picture::planes_of(output), extent,
        std::max(on_host ? 0 : device->plane_alignment(), picture::plane_alignment));
    if (!job.plan.resizes.empty()) extent += layout::RESIZE_OVERREAD_BYTES;
  });
}

void hand_over(memory::BufferPool::Lease buffer, Memory placed_in, std::span<Job* const> jobs) {
  if (!buffer) return;
  const std::uint8_t* host = buffer->allocation->host;
  const auto storage = std::make_shared<memory::PooledStorage>(std::move(buffer));
  for (Job* job : jobs) {
    picture::for_each_live_output(job->frame, [&](Frame& output, std::size_t /*number*/) {
      if (output.storage || output.memory != placed_in) return;
      output.storage = storage;
      output.memory = host != nullptr ? Memory::host : placed_in;
      for (Plane& plane : picture::planes_of(output)) {
        plane.data = host != nullptr ? host + plane.offset : nullptr;
      }
    });
  }
}

} // namespace mjpegcl::scheduler
