// What the launches of the colour and resize kernels have in common. Each takes a run of records,
// and the buffers that their Targets name.
#pragma once

#include "kernel_routes/batch_layout.hpp"
#include "kernel_routes/lane.hpp"

namespace mjpegcl::kernel_routes {

/// A plane in the device's memory.
struct DevicePlane {
  cl_mem buffer = nullptr;
  std::size_t offset = 0;
  std::size_t pitch = 0;
};

/// Where the kernels write a plane of an output of the job.
DevicePlane output_plane(const Job& job, std::size_t output, std::size_t plane,
                         const BatchBuffers& buffers);
/// Acquires the memory of other APIs that the outputs of the slots are in.
void acquire_outputs(opencl::ExternalAccess& access, std::span<const Slot> slots,
                     const BatchBuffers& buffers);
/// Where the kernels write a plane of a rendering of the slot's job.
DevicePlane rendering_plane(const Slot& slot, const picture::Rendering& rendering,
                            std::size_t plane, const BatchBuffers& buffers);

/// The width and height of a grid, in work-items.
struct GridSize {
  std::size_t columns = 0;
  std::size_t rows = 0;

  void widen_to(std::size_t needed_columns, std::size_t needed_rows) {
    columns = std::max(columns, needed_columns);
    rows = std::max(rows, needed_rows);
  }
};

/// Neighbouring records that one variant of a kernel takes together.
struct Launch {
  /// Whether a further record can join, if it names up to `new_buffers` buffers.
  [[nodiscard]] bool can_take(const Variant& wanted, std::size_t new_buffers) const {
    return variant == wanted && buffers.size() + new_buffers <= layout::TARGET_BUFFERS;
  }
  /// A Target that begins where the plane does. Its buffer becomes one of the launch's.
  layout::Target target_for(const DevicePlane& plane, int width, int height);
  /// Sets the kernel's TARGET_PARAMETERS, which begin at this argument.
  void set_targets(Kernel& kernel, cl_uint first_argument) const;
  /// Launches the grid for each record, in work-groups that are up to `group_columns` wide.
  void enqueue(Lane& lane, Stage stage, const Kernel& kernel, GridSize grid,
               std::size_t group_columns) const;

  Variant variant;
  std::size_t first_record = 0;
  std::size_t record_count = 0;
  std::vector<cl_mem> buffers{};
  std::array<GridSize, 3> grids{}; ///< For each kernel that it runs, in their order.
};

} // namespace mjpegcl::kernel_routes
