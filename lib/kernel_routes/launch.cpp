#include "kernel_routes/launch.hpp"

namespace mjpegcl::kernel_routes {

DevicePlane output_plane(const Job& job, std::size_t output, std::size_t plane,
                         const BatchBuffers& buffers) {
  const Frame& frame = job.frame.output(output);
  const cl::Buffer& buffer =
      job.has_destination_in(Memory::device, output)
          ? static_cast<const opencl::DeviceDestination&>(*job.destination(output)).buffers[plane]
      : frame.memory == Memory::device ? opencl::allocation_of(*buffers.device_outputs).handle
                                       : buffers.host_outputs.for_kernels();
  return {buffer(), frame.planes[plane].offset, frame.planes[plane].pitch};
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
