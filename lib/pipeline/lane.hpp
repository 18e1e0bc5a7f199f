#pragma once

#include "opencl/queue.hpp"
#include "pipeline/batch_layout.hpp"
#include "pipeline/grid.hpp"

namespace mjpegcl::pipeline {

/// Neighbouring pictures whose output one launch writes.
struct OutputLaunch {
  std::size_t first_picture = 0;
  std::size_t picture_count = 0;
  std::vector<cl_mem> buffers{}; ///< At most layout::TARGET_BUFFERS.
  std::vector<cl::Event> after{};
};

/// A batch as the device sees it, with its input staged.
struct DeviceWork {
  opencl::Mirror input;
  const opencl::Buffer* index = nullptr; ///< Only on the device route.
  const opencl::Buffer* scratch = nullptr;
  opencl::Mirror output; ///< Not pinned if it stays on the device.
  Extents extents;
  std::vector<OutputLaunch> launches;
};

/// What one batch in flight has to itself: a queue, and kernels to set arguments on.
class Lane {
public:
  Lane(Engine& engine, int number);

  /// Uploads, runs the kernels, downloads the Faults and any output for the host, and waits.
  /// Whatever happens, no command is left running.
  void run(const DeviceWork& work, bool urgent);

  Workspace workspace; ///< For a lone frame, which is not worth waking the pool for.

private:
  /// A variant of the last kernel.
  struct Output {
    std::optional<Subsampling> chroma; ///< What it was compiled for.
    cl::Kernel kernel;
    bool fuses_luma = false;
    std::size_t largest_group = 0;
  };

  void enqueue(const DeviceWork& work);
  void choose_output_kernel(Subsampling chroma);
  void enqueue_huffman(const DeviceWork& work, const Grid& grid);
  void enqueue_idct(const DeviceWork& work, const Grid& grid);
  void enqueue_output(const DeviceWork& work, const Grid& grid, const OutputLaunch& launch);

  Engine& engine_;
  std::optional<opencl::Queue> queue_; ///< Like the kernels, not on the libjpeg route.
  cl::Kernel find_blocks_;
  cl::Kernel repair_;
  cl::Kernel number_blocks_;
  cl::Kernel sort_dc_;
  cl::Kernel gather_;
  cl::Kernel iqzz_idct_;
  Output output_;
};

} // namespace mjpegcl::pipeline
