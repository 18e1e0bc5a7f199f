// All that the two kernel routes differ in: who reads the Huffman codes.
#pragma once

#include "kernel_routes/batch_layout.hpp"
#include "kernel_routes/lane.hpp"
#include "kernel_routes/picture_grid.hpp"

namespace mjpegcl::kernel_routes {

/// It has no state, so any thread may call it.
class HuffmanRoute {
public:
  virtual ~HuffmanRoute() = default;

  [[nodiscard]] virtual Route name() const = 0;
  /// Whether the kernels read the scan itself, and not tokens that the host has made of it.
  [[nodiscard]] virtual bool uploads_scans() const = 0;
  // These two are for a device that is not a CPU.
  [[nodiscard]] virtual int gpu_lanes() const = 0;
  [[nodiscard]] virtual scheduler::Workload gpu_workload(int threads) const = 0;

  /// Gives a slot the room for its codes. `previous` is the slot before it, if there is one, and
  /// `batch_bytes` about how many compressed bytes the whole batch will have.
  virtual void allot(Slot& slot, Extents& extents, const Slot* previous,
                     std::size_t batch_bytes) const = 0;
  /// The CPU's work: writes the slot's codes to `input`, and what it learns of them to `picture`.
  /// Returns false if it finds damage that is for libjpeg-turbo.
  virtual bool stage(const Slot& slot, std::uint8_t* input, layout::Picture& picture,
                     scheduler::Workspace& workspace, runtime::Profiler& profiler) const = 0;
  /// Launches what must run before the IDCT can find each block.
  virtual void enqueue(Lane& lane, const BatchBuffers& buffers, const Extents& extents,
                       const PictureGrid& grid) const = 0;
};

std::unique_ptr<HuffmanRoute> make_device_route();
std::unique_ptr<HuffmanRoute> make_host_route();

inline constexpr std::size_t full_hd_pixels = std::size_t{1920} * 1080;

} // namespace mjpegcl::kernel_routes
