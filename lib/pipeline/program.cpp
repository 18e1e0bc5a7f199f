#include "pipeline/program.hpp"

#include "layout.h"
#include "opencl/program_cache.hpp"
#include "picture/geometry.hpp"
#include "pipeline/kernel_sources.hpp"

#include <fmt/core.h>

namespace mjpegcl::pipeline {
namespace {

void add(ProgramSource& source, std::initializer_list<const char*> files) {
  for (const char* file : files) source.text += kernel_file(file);
}

void define(ProgramSource& source, std::string_view name, std::size_t value) {
  source.flags += fmt::format(" -D{}={}", name, value);
}

ProgramSource common_source(const opencl::Device& device) {
  // No warnings: some drivers print them on the app's standard error.
  ProgramSource source{.text = {}, .flags = "-cl-std=CL1.2 -w"};
  add(source, {"layout.h", "common.cl"});
  define(source, "CPU_DEVICE", device.is_cpu());
  // Left alone, it spends 112 registers on the IDCT, and too few work-items fit to hide their
  // waits.
  if (device.has_nvidia_options) source.flags += " -cl-nv-maxrregcount=80";
  define(source, "REGISTERS_CAPPED", device.has_nvidia_options);
  return source;
}

void add_block_decoding(ProgramSource& source, const Options& options, const WorkGroups& groups) {
  add(source, {"bit_reader.cl", "iqzz.cl", "idct.cl", "idct_scaled.cl", "blocks.cl"});
  define(source, "DEVICE_HUFFMAN", options.route == Route::device);
  define(source, "IDCT_GROUP", groups.idct);
  define(source, "SCALED", options.scale > 1);
}

} // namespace

bool fuses_luma(const opencl::Device& device, const Options& options, Subsampling chroma) {
  return !device.is_cpu() && picture::is_packed_rgb(options.format) && options.scale == 1 &&
         chroma != any_chroma;
}

WorkGroups choose_work_groups(const opencl::Device& device, const Tuning& tuning) {
  const auto at_most = [&](std::size_t size) { return std::min(size, device.max_work_group); };
  constexpr std::size_t table_bytes = 4 * layout::TABLE_ENTRIES + 4 * layout::DEQUANTIZERS;
  const std::size_t largest_idct =
      at_most((device.local_memory - table_bytes) / layout::PAIR_STRIDE_BYTES);
  if (static_cast<std::size_t>(tuning.work_group_size) > largest_idct) {
    throw Error{ErrorCode::invalid_argument, fmt::format("the work-group size is at most {} on {}",
                                                         largest_idct, device.info.name)};
  }
  const bool cpu = device.is_cpu();
  // A CPU runs a group's work-items one after another, so there a loop inside one costs less.
  const std::size_t idct = cpu ? 1 : std::min<std::size_t>(128, largest_idct);
  const std::size_t strips = cpu ? 1 : at_most(32);
  return {.walk = at_most(256),
          .picture = at_most(cpu                         ? 16
                             : device.has_nvidia_options ? 512
                                                         : 256),
          .gather = at_most(128),
          .gather_team = 16,
          .idct = tuning.work_group_size > 0 ? tuning.work_group_size : idct,
          .idct_rounds = cpu ? 256U : 4U,
          .output_strips = strips,
          .output_rows = at_most(cpu ? 16 : 128) / strips};
}

ProgramSource transform_source(const opencl::Device& device, const Options& options) {
  const WorkGroups groups = choose_work_groups(device, options.tuning);
  ProgramSource source = common_source(device);
  add_block_decoding(source, options, groups);
  add(source, {"iqzz_idct.cl"});
  if (options.route == Route::device) {
    add(source, {"walk.cl", "find_blocks.cl", "repair.cl", "number_blocks.cl", "gather.cl"});
    define(source, "WALK_GROUP", groups.walk);
    define(source, "PICTURE_GROUP", groups.picture);
    define(source, "GATHER_GROUP", groups.gather);
    define(source, "GATHER_TEAM", groups.gather_team);
  }
  return source;
}

ProgramSource output_source(const opencl::Device& device, const Options& options,
                            Subsampling chroma) {
  const PixelFormat format = options.format;
  ProgramSource source = common_source(device);
  add(source, {"upsample.cl", "store.cl"});
  define(source, "CHROMA_X", chroma.horizontal);
  define(source, "CHROMA_Y", chroma.vertical);
  if (picture::is_packed_rgb(format)) {
    const bool fused = fuses_luma(device, options, chroma);
    if (fused) add_block_decoding(source, options, choose_work_groups(device, options.tuning));
    add(source, {"color.cl", fused ? "luma_to_rgb.cl" : "output_rgb.cl"});
    define(source, "PIXEL_BYTES", picture::pixel_bytes(format, 0));
    define(source, "BLUE_FIRST", format == PixelFormat::bgr24 || format == PixelFormat::bgra);
  } else {
    add(source, {"output_planar.cl"});
    define(source, "PLANES", picture::plane_count(format, max_planes));
    define(source, "OWN_PLANES", format == PixelFormat::yuv);
    define(source, "INTERLEAVED", format == PixelFormat::nv12);
  }
  return source;
}

Programs::Programs(const opencl::Device& device, const Options& options, spdlog::logger& log,
                   opencl::Profiler& profiler)
    : device_{device}, options_{options}, log_{log}, profiler_{profiler},
      groups_{choose_work_groups(device, options.tuning)}, transform_{build(
                                                               transform_source(device, options))} {
}

const cl::Program& Programs::output(Subsampling chroma) {
  const std::scoped_lock lock{mutex_};
  cl::Program& program = outputs_[{chroma.horizontal, chroma.vertical}];
  if (program() == nullptr) program = build(output_source(device_, options_, chroma));
  return program;
}

cl::Program Programs::build(const ProgramSource& source) {
  cl::Program program;
  profiler_.time(Stage::build_kernels, [&] {
    program =
        opencl::build_program(device_, source.text, source.flags,
                              options_.kernel_cache.value_or(opencl::default_cache_folder()), log_);
  });
  return program;
}

} // namespace mjpegcl::pipeline
