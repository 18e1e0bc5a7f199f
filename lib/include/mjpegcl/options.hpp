#pragma once

#include <mjpegcl/output.hpp>

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace mjpegcl {

/// An OpenCL context and device of the app's. See opencl::adopt() in opencl.hpp.
struct AdoptedContext;

/// A frame past one of these fails at once, with a reason that names the limit. The width and the
/// height also bound the size that an output is resized to.
struct Limits {
  int max_width = 16384;
  int max_height = 16384;
  std::size_t max_packet_bytes = std::size_t{256} << 20;
  int max_scans = 256;
};

/// Zero picks the value that suits the device. `mjpegcl-bench sweep` measures the others.
struct Tuning {
  int batches_in_flight = 0;
  int work_group_size = 0; ///< Of the IQZZ+IDCT kernel.
};

enum class LogLevel { debug, info, warning, error };

/// Called from any thread of the decoder's, one call at a time. It must not call the decoder.
using LogSink = std::function<void(LogLevel, std::string_view)>;

/// A value, copied by the decoder.
struct Options {
  // The members from `format` to `upright` describe the default output, which a packet with no
  // outputs of its own gets. output.hpp has the details of each.
  PixelFormat format = PixelFormat::rgb24;
  /// Where frames arrive. With no OpenCL device, `device` means host memory: see Frame::memory.
  /// `cuda` is an error wherever it cannot be had.
  Memory memory = Memory::host;

  /// 1, 2, 4 or 8: decodes at 1/scale of the size, rounded up, as libjpeg-turbo does.
  int scale = 1;
  /// A rectangle of the scaled picture. A frame fails if the rectangle leaves it, or if its corner
  /// falls between the samples of a subsampled output plane.
  std::optional<Rect> crop{};
  /// Unset: limited if the frame has the comment CS=ITU601. RGB is always expanded to full range.
  std::optional<Range> input_range{};
  /// Converts gray and the YUV formats to this range. Unset: they keep the input's.
  std::optional<Range> output_range{};
  Size size{}; ///< To resize to. A side that is zero follows from the other; both zero: no resize.
  Fit fit = Fit::stretch;
  Filter filter = Filter::bilinear;
  bool upright = false; ///< Applies each frame's orientation, ahead of the crop.

  /// Overrides Packet::matrix. Like `input_range`, it holds for every output of every packet.
  std::optional<ColorMatrix> matrix{};

  /// "auto" (the best GPU, else any device, else none), "gpu", "cpu", an index in devices(),
  /// "cuda:1" for the GPU that CUDA numbers so, or "cuda" for the calling thread's current one.
  /// With Memory::cuda, "auto" means "cuda".
  /// If both this and `route` are automatic and the device fails, libjpeg-turbo takes over.
  std::string device = "auto";
  std::shared_ptr<const AdoptedContext> context{}; ///< If set, takes the place of `device`.
  Route route = Route::automatic;

  int threads = 0; ///< For unpacking and libjpeg-turbo. Zero: one a core.
  int batch = 0;   ///< The most frames in a batch. Zero: what suits their size and the device.
  /// The most frames sent and not yet received. 1 for live video. Zero: enough for full speed.
  int max_frames_in_flight = 0;
  /// The most bytes in the decoder's buffers, host and device together, frames that the caller
  /// still holds included. Zero: the least of 8 GB, a quarter of the device, and a share of what
  /// the limits of the process and its container allow.
  std::size_t memory_budget = 0;
  /// How long receive() waits for other threads to drop frames that fill the budget.
  std::chrono::milliseconds held_frames_timeout{1000};
  Limits limits{};
  Tuning tuning{};
  /// About how many bytes of packets are to come, if that is known. For a long job the automatic
  /// device is opened at once: see Decoder.
  std::uint64_t expected_bytes = 0;

  bool profile = false; ///< Records what Decoder::take_profile() returns.
  /// For compiled kernels. Unset: $XDG_CACHE_HOME/mjpegcl or ~/.cache/mjpegcl. Empty: no cache.
  std::optional<std::filesystem::path> kernel_cache{};
  LogSink log{}; ///< Unset: standard error.
  LogLevel log_level = LogLevel::warning;
};

/// The output that a packet with none of its own gets.
MJPEGCL_API Output default_output(const Options& options);

} // namespace mjpegcl
