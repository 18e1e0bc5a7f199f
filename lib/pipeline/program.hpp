// How the kernels are compiled: for a route, a pixel format and a sampling, never for a size.
#pragma once

#include "opencl/device.hpp"
#include "opencl/profiler.hpp"
#include "pipeline/log.hpp"

namespace mjpegcl::pipeline {

/// Work-items in a work-group, for each kind of kernel.
struct WorkGroups {
  std::size_t walk = 0;
  std::size_t picture = 0; ///< Where one group takes a whole picture.
  std::size_t gather = 0;
  std::size_t gather_team = 0; ///< Of those, how many share a chunk.
  std::size_t idct = 0;
  std::size_t idct_rounds = 0; ///< The most blocks that each of those takes in turn.
  std::size_t output_strips = 0;
  std::size_t output_rows = 0;
};

/// Throws Error if the device cannot have the tuning's work-group size.
WorkGroups choose_work_groups(const opencl::Device& device, const Tuning& tuning);

/// The output kernel has a faster variant for each usual subsampling of YCbCr's chroma.
/// This stands for the one that takes any picture.
inline constexpr Subsampling any_chroma{0, 0};

/// Whether luma_to_rgb.cl writes the output, so that luma needs no plane.
bool fuses_luma(const opencl::Device& device, const Options& options, Subsampling chroma);

struct ProgramSource {
  std::string text;
  std::string flags;
};

/// Huffman decoding if `options.route` is device, and IQZZ+IDCT.
ProgramSource transform_source(const opencl::Device& device, const Options& options);
ProgramSource output_source(const opencl::Device& device, const Options& options,
                            Subsampling chroma);

/// A decoder's programs, each built when it is first needed. Any thread may call it.
class Programs {
public:
  Programs(const opencl::Device& device, const Options& options, spdlog::logger& log,
           opencl::Profiler& profiler);

  [[nodiscard]] const WorkGroups& groups() const { return groups_; }
  [[nodiscard]] const cl::Program& transform() const { return transform_; }
  const cl::Program& output(Subsampling chroma);

private:
  cl::Program build(const ProgramSource& source);

  const opencl::Device& device_;
  const Options& options_;
  spdlog::logger& log_;
  opencl::Profiler& profiler_;
  WorkGroups groups_;
  cl::Program transform_;
  std::mutex mutex_;
  std::map<std::pair<int, int>, cl::Program> outputs_;
};

} // namespace mjpegcl::pipeline
