#pragma once

#include <mjpegcl/types.hpp>

#include <chrono>

namespace mjpegcl {

enum class Stage {
  // On the CPU, timed by the steady clock.
  parse,
  unstuff,
  huffman,
  libjpeg,
  copy, ///< Into a host destination.
  // On the device, timed by OpenCL profiling events.
  upload,
  unstuff_on_device, ///< For packets in memory from Decoder::allocate_for_packets().
  find_blocks,
  repair,
  number_blocks,
  gather,
  idct,   ///< IQZZ+IDCT and, on the device route, the unpacking of each block.
  color,  ///< On a GPU, for unscaled RGB from the usual YCbCr frames, luma's share of `idct` too.
  resize, ///< With turning, mirroring, padding, and the conversion to planar RGB or floats.
  download,
  // Once, timed by the steady clock.
  open_device,
  build_kernels,
  allocate, ///< Device buffers, and pinning.
};

MJPEGCL_API std::string_view name(Stage stage);

constexpr bool runs_on_device(Stage stage) {
  return stage >= Stage::upload && stage <= Stage::download;
}

constexpr bool is_startup(Stage stage) {
  return stage >= Stage::open_device;
}

/// One run of one stage. Runs on different tracks overlap, so their sum is not a wall time.
struct StageRun {
  Stage stage = Stage::parse;
  int track = 0; ///< Numbers the queue if the stage runs on the device, else the thread.
  /// Device times are moved to this clock by the moment at which the command was queued.
  std::chrono::steady_clock::time_point begin{};
  std::chrono::nanoseconds duration{};
  std::size_t bytes = 0; ///< Moved by an upload or a download.
};

} // namespace mjpegcl
