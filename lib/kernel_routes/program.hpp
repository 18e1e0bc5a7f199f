// How the kernels are compiled: for a route, a pixel format and a sampling, never for a size.
#pragma once

#include "opencl/device.hpp"
#include "scheduler/engine.hpp"

namespace mjpegcl::kernel_routes {

/// The colour kernels have a faster variant for each usual subsampling of YCbCr's chroma.
/// This stands for the one that takes any picture.
inline constexpr Subsampling any_chroma{0, 0};

/// How many work-items of the gather kernel share a chunk.
inline constexpr std::size_t gather_team = 8;

/// Names one program. The members that its kind does not use keep their defaults.
struct Variant {
  enum class Kind {
    huffman,
    idct,
    luma_to_rgb,
    color, ///< From planes.
    resize,
  };

  Kind kind = Kind::idct;
  bool scaled = false;                     ///< For `idct`: whether it has the reduced transforms.
  PixelFormat format = PixelFormat::rgb24; ///< For `luma_to_rgb` and `color`, as is `chroma`.
  Subsampling chroma = any_chroma;
  bool full_range = false; ///< For `luma_to_rgb`: whether it takes only pictures of full range.
  int channels = 0;        ///< For `resize`.

  bool operator==(const Variant&) const = default;
};

/// A kernel, and the work-items in each of its work-groups.
struct KernelShape {
  const char* name = nullptr;
  std::size_t group = 0;
};

struct ProgramSource {
  std::string text;
  std::string flags;
  std::vector<KernelShape> kernels;
};

struct Program {
  Variant variant;
  cl::Program handle;
  std::vector<KernelShape> kernels;
};

/// A decoder's programs, each built when it is first needed. Any thread may call it.
class Programs {
public:
  /// With `reads_scans`, blocks are unpacked from the scan, and else from the host's tokens.
  Programs(const opencl::Device& device, scheduler::Engine& engine, bool reads_scans);

  /// Throws Error if it does not build, or cannot have the work-group size of the options.
  const Program& get(const Variant& variant);

  /// With no work-group larger than `largest_group`.
  [[nodiscard]] ProgramSource source(const Variant& variant, std::size_t largest_group) const;

private:
  [[nodiscard]] std::size_t idct_group(std::size_t largest_group) const;
  const Program* find(const Variant& variant);
  Program build(const Variant& variant);

  const opencl::Device& device_;
  scheduler::Engine& engine_;
  bool reads_scans_;
  std::mutex building_; ///< Held for a whole build, which does not hold up programs that are built.
  std::mutex mutex_;
  std::list<Program> built_;
};

} // namespace mjpegcl::kernel_routes
