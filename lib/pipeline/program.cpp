#include "pipeline/program.hpp"

#include "layout.h"
#include "picture/geometry.hpp"
#include "pipeline/kernel_sources.hpp"
#include "pipeline/tune.hpp"

#include <fmt/core.h>

namespace mjpegcl::pipeline {
namespace {

WorkGroups choose_groups(const opencl::Device& device, const Tuning& tuning) {
  const auto at_most = [&](std::size_t size) { return std::min(size, device.max_work_group); };
  constexpr std::size_t table_bytes = (layout::AC_ENTRIES + layout::BLOCK_COEFFICIENTS) * 4;
  const std::size_t largest_idct =
      at_most((device.local_memory - table_bytes) / layout::BLOCK_STRIDE_BYTES);
  if (static_cast<std::size_t>(tuning.work_group_size) > largest_idct) {
    throw Error{ErrorCode::invalid_argument, fmt::format("the work-group size is at most {} on {}",
                                                         largest_idct, device.info.name)};
  }
  const bool cpu = device.is_cpu();
  const std::size_t idct = tuning.work_group_size > 0
                               ? tuning.work_group_size
                               : std::min<std::size_t>(TUNE("IDCT", 128), largest_idct);
  const std::size_t strips = cpu ? 1 : at_most(TUNE("STRIPS", 16));
  return {.walk = at_most(TUNE("WALK", 256)),
          .picture = at_most(cpu ? 16 : TUNE("PICTURE", 512)),
          .gather = at_most(64),
          .idct = idct,
          .output_strips = strips,
          .output_rows = at_most(cpu ? 16 : TUNE("OUT", 128)) / strips};
}

} // namespace

ProgramSource assemble_program(const opencl::Device& device, const Options& options, Route route) {
  ProgramSource program{
      .text = {}, .flags = "-cl-std=CL1.2", .groups = choose_groups(device, options.tuning)};
  const auto add = [&](std::initializer_list<const char*> files) {
    for (const char* file : files) program.text += kernel_file(file);
  };
  const auto define = [&](std::string_view name, std::size_t value) {
    program.flags += fmt::format(" -D{}={}", name, value);
  };

  add({"layout.h", "common.cl", "bit_reader.cl"});
  define("CPU_DEVICE", device.is_cpu());
  define("DEVICE_HUFFMAN", route == Route::device);
  if (route == Route::device) {
    add({"walk.cl", "find_blocks.cl", "repair.cl", "number_blocks.cl", "gather.cl"});
    define("AC_STEPS", TUNE("STEPS", 3));
    define("WALK_GROUP", program.groups.walk);
    define("PICTURE_GROUP", program.groups.picture);
    define("GATHER_GROUP", program.groups.gather);
  }

  add({"iqzz.cl", "idct.cl", "idct_scaled.cl", "iqzz_idct.cl"});
  define("IDCT_GROUP", program.groups.idct);
  define("SCALED", options.scale > 1);

  const PixelFormat format = options.format;
  add({"upsample.cl", "store.cl"});
  if (picture::is_packed_rgb(format)) {
    add({"output_rgb.cl"});
    define("PIXEL_BYTES", picture::pixel_bytes(format, 0));
    define("BLUE_FIRST", format == PixelFormat::bgr24 || format == PixelFormat::bgra);
  } else {
    add({"output_planar.cl"});
    define("PLANES", picture::plane_count(format, max_planes));
    define("OWN_PLANES", format == PixelFormat::yuv);
    define("INTERLEAVED", format == PixelFormat::nv12);
  }
  if (const char* more = std::getenv("T_FLAGS")) program.flags += std::string{" "} + more;
  return program;
}

} // namespace mjpegcl::pipeline
