#include "kernel_routes/launch.hpp"

#include "picture/status.hpp"

namespace mjpegcl::kernel_routes {

namespace {

/// Null unless the output has a destination on the device.
const opencl::DeviceDestination* device_destination(const Job& job, std::size_t output) {
  if (!job.has_destination_in(Memory::device, output)) return nullptr;
  return static_cast<const opencl::DeviceDestination*>(job.destination(output).get());
}

const cl::Buffer& batch_buffer(Memory memory, const BatchBuffers& buffers) {
  if (memory == Memory::host) return buffers.host_outputs.for_kernels();
  return opencl::allocation_of(memory == Memory::cuda ? *buffers.cuda_outputs
                                                      : *buffers.device_outputs)
      .buffer();
}

} // namespace

DevicePlane output_plane(const Job& job, std::size_t output, std::size_t plane,
                         const BatchBuffers& buffers) {
  const Frame& frame = job.frame.output(output);
  const opencl::DeviceDestination* destination = device_destination(job, output);
  const cl::Buffer& buffer =
      destination != nullptr ? destination->buffer(plane) : batch_buffer(frame.memory, buffers);
  return {buffer(), frame.planes[plane].offset, frame.planes[plane].pitch};
}

void acquire_outputs(opencl::ExternalAccess& access, std::span<const Slot> slots,
                     const BatchBuffers& buffers) {
  if (buffers.cuda_outputs != nullptr) {
    access.acquire(opencl::allocation_of(*buffers.cuda_outputs).external());
  }
  for (const Slot& slot : slots) {
    picture::for_each_live_output(
        slot.job->frame, [&](const Frame& /*output*/, std::size_t number) {
          if (const auto* destination = device_destination(*slot.job, number)) {
            access.acquire(destination->external);
          }
        });
  }
}

DevicePlane rendering_plane(const Slot& slot, const picture::Rendering& rendering,
                            std::size_t plane, const BatchBuffers& buffers) {
  if (rendering.output) return output_plane(*slot.job, *rendering.output, plane, buffers);
  if (const picture::FramePlan& plan = slot.job->plan; is_component_planes(plan, rendering)) {
    const std::size_t pitch = plan.geometries[rendering.geometry].components[plane].pitch;
    const Rect& rect = rendering.rects[plane];
    return {buffers.scratch(),
            slot.plane_offset(rendering.geometry, plane) + rect.y * pitch + rect.x, pitch};
  }
  return {buffers.scratch(),
          buffers.intermediates_offset + slot.intermediates + rendering.offsets[plane],
          rendering.pitches[plane]};
}

layout::Target Launch::target_for(const DevicePlane& plane, int width, int height) {
  layout::Target target{};
  target.offset = plane.offset;
  target.pitch = plane.pitch;
  target.buffer = std::ranges::find(buffers, plane.buffer) - buffers.begin();
  if (target.buffer == buffers.size()) buffers.push_back(plane.buffer);
  target.width = width;
  target.height = height;
  return target;
}

void Launch::set_targets(Kernel& kernel, cl_uint first_argument) const {
  for (cl_uint target = 0; target < layout::TARGET_BUFFERS; ++target) {
    cl_mem buffer = target < buffers.size() ? buffers[target] : nullptr;
    kernel.handle.setArg(first_argument + target, sizeof(cl_mem), &buffer);
  }
}

void Launch::enqueue(Lane& lane, Stage stage, const Kernel& kernel, GridSize grid,
                     std::size_t group_columns) const {
  const std::size_t columns = std::min(group_columns, kernel.group);
  lane.queue.launch(stage, kernel.handle, {grid.columns, grid.rows, record_count},
                    {columns, kernel.group / columns, 1});
}

} // namespace mjpegcl::kernel_routes
