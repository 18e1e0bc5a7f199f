#include "kernel_routes/program.hpp"

#include "kernel_routes/kernel_sources.hpp"
#include "layout.h"
#include "opencl/program_cache.hpp"
#include "picture/format.hpp"

#include <fmt/core.h>

#include <bit>

namespace mjpegcl::kernel_routes {
namespace {

/// Without a cap, NVIDIA's compiler uses 112 registers for the IDCT. Too few work-items then run at
/// once to hide the latency of memory.
constexpr std::size_t nvidia_register_cap = 80;

void add(ProgramSource& source, std::initializer_list<const char*> files) {
  for (const char* file : files) source.text += kernel_file(file);
}

void define(ProgramSource& source, std::string_view name, std::size_t value) {
  source.flags += fmt::format(" -D{}={}", name, value);
}

ProgramSource common_source(const opencl::Device& device) {
  // No warnings: some drivers print them on the app's standard error.
  ProgramSource source{.text = {}, .flags = "-cl-std=CL1.2 -w", .kernels = {}};
  add(source, {"layout.h", "common.cl", "instructions.cl"});
  define(source, "CPU_DEVICE", device.is_cpu());
  if (device.has_nvidia_options)
    source.flags += fmt::format(" -cl-nv-maxrregcount={}", nvidia_register_cap);
  define(source, "REGISTERS_CAPPED", device.has_nvidia_options);
  define(source, "NVIDIA_SM", device.nvidia_capability);
  return source;
}

void add_huffman(ProgramSource& source, const opencl::Device& device, std::size_t largest_group) {
  const std::size_t walk = std::min<std::size_t>(256, largest_group);
  const std::size_t gather = std::min<std::size_t>(128, largest_group);
  // For the kernels in which one work-group takes a whole picture.
  const std::size_t picture = std::min<std::size_t>(device.is_cpu()             ? 16
                                                    : device.has_nvidia_options ? 512
                                                                                : 256,
                                                    largest_group);
  add(source, {"picture_group.cl", "unstuff.cl", "bit_reader.cl", "walk.cl", "find_blocks.cl",
               "repair.cl", "number_blocks.cl", "cut_short.cl", "gather.cl"});
  define(source, "WALK_GROUP", walk);
  define(source, "PICTURE_GROUP", picture);
  define(source, "GATHER_GROUP", gather);
  define(source, "GATHER_TEAM", gather_team);
  source.kernels = {{"unstuff", picture},       {"find_blocks", walk}, {"repair", picture},
                    {"number_blocks", picture}, {"sort_dc", picture},  {"gather", gather}};
}

void add_block_decoding(ProgramSource& source, bool reads_scans, bool scaled, std::size_t group) {
  add(source,
      {"bit_reader.cl", "iqzz.cl", "idct.cl", "idct_overflow.cl", "idct_scaled.cl", "blocks.cl"});
  define(source, "DEVICE_HUFFMAN", reads_scans);
  define(source, "IDCT_GROUP", group);
  define(source, "SCALED", scaled);
}

/// All that a colour kernel calls.
void add_color_steps(ProgramSource& source, const Variant& variant) {
  const PixelFormat format = variant.format;
  add(source, {"upsample.cl", "store.cl"});
  define(source, "CHROMA_X", variant.chroma.horizontal);
  define(source, "CHROMA_Y", variant.chroma.vertical);
  if (picture::is_packed_rgb(format)) {
    add(source, {"color.cl"});
    define(source, "PIXEL_BYTES", picture::channel_count(format, 0));
    define(source, "FULL_RANGE", variant.full_range);
    define(source, "BLUE_FIRST", picture::has_blue_first(format));
  } else {
    define(source, "PLANES", picture::plane_count(format, max_planes));
    define(source, "OWN_PLANES", format == PixelFormat::yuv);
    define(source, "INTERLEAVED", format == PixelFormat::nv12);
  }
}

/// The largest work-group that one of the program's kernels allows, if it is less than planned.
std::optional<std::size_t> unmet_group_limit(const Program& program, const opencl::Device& device) {
  // NVIDIA's driver answers 256 for every kernel. The cap on registers tells what does fit there.
  const std::size_t known_to_fit =
      std::max<std::size_t>(device.registers_in_group / nvidia_register_cap, 1);
  for (const auto& [name, group] : program.kernels) {
    const std::size_t allowed =
        cl::Kernel{program.handle, name}.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device.device);
    if (group > std::max(allowed, known_to_fit)) return allowed;
  }
  return std::nullopt;
}

} // namespace

Programs::Programs(const opencl::Device& device, scheduler::Engine& engine, bool reads_scans)
    : device_{device}, engine_{engine}, reads_scans_{reads_scans} {}

std::size_t Programs::idct_group(std::size_t largest_group) const {
  constexpr std::size_t table_bytes = 4 * layout::TABLE_ENTRIES + 4 * layout::BLOCK_COEFFICIENTS;
  const std::size_t largest =
      std::min((device_.local_memory - table_bytes) / layout::PAIR_STRIDE_BYTES, largest_group);
  const std::size_t tuned = engine_.options.tuning.work_group_size;
  if (tuned > largest) {
    throw Error{ErrorCode::invalid_argument,
                fmt::format("the work-group size is at most {} on {}", largest, device_.info.name)};
  }
  if (tuned > 0) return tuned;
  // A CPU runs a group's work-items one after another, so there a loop inside one costs less.
  return device_.is_cpu() ? 1 : std::min<std::size_t>(128, largest);
}

ProgramSource Programs::source(const Variant& variant, std::size_t largest_group) const {
  ProgramSource source = common_source(device_);
  const std::size_t pixel_group = std::min<std::size_t>(device_.is_cpu() ? 16 : 128, largest_group);
  switch (variant.kind) {
  case Variant::Kind::huffman: add_huffman(source, device_, largest_group); break;
  case Variant::Kind::idct:
    source.kernels = {{"iqzz_idct", idct_group(largest_group)}};
    add_block_decoding(source, reads_scans_, variant.scaled, source.kernels[0].group);
    define(source, "LUMA_ONLY", 0);
    add(source, {"iqzz_idct.cl"});
    break;
  case Variant::Kind::luma_to_rgb:
    source.kernels = {{"luma_to_rgb", idct_group(largest_group)}};
    add_color_steps(source, variant);
    add_block_decoding(source, reads_scans_, false, source.kernels[0].group);
    define(source, "LUMA_ONLY", 1);
    add(source, {"luma_to_rgb.cl"});
    break;
  case Variant::Kind::color:
    source.kernels = {{"write_output", pixel_group}};
    add_color_steps(source, variant);
    add(source, {picture::is_packed_rgb(variant.format) ? "output_rgb.cl" : "output_planar.cl"});
    break;
  case Variant::Kind::resize:
    source.kernels = {{"transpose_pixels", pixel_group},
                      {"resize_across", pixel_group},
                      {"resize_down", pixel_group}};
    add(source, {"store.cl", "resize.cl"});
    define(source, "CHANNELS", variant.channels);
    break;
  }
  return source;
}

const Program* Programs::find(const Variant& variant) {
  const std::scoped_lock lock{mutex_};
  const auto found = std::ranges::find(built_, variant, &Program::variant);
  return found != built_.end() ? &*found : nullptr;
}

const Program& Programs::get(const Variant& variant) {
  if (const Program* known = find(variant)) return *known;
  const std::scoped_lock one_at_a_time{building_};
  if (const Program* known = find(variant)) return *known;
  Program program;
  engine_.profiler.time(Stage::build_kernels, [&] { program = build(variant); });
  const std::scoped_lock lock{mutex_};
  return built_.emplace_back(std::move(program));
}

/// A kernel that needs many registers may allow smaller work-groups than the device does. That
/// shows only once it is compiled, and the sizes are compiled in, so it is then compiled again.
Program Programs::build(const Variant& variant) {
  const auto cache = engine_.options.kernel_cache.value_or(opencl::default_cache_folder());
  for (std::size_t largest_group = device_.max_work_group;;) {
    const auto [text, flags, kernels] = source(variant, largest_group);
    Program program{variant, opencl::build_program(device_, text, flags, cache, *engine_.log),
                    kernels};
    const std::optional<std::size_t> limit = unmet_group_limit(program, device_);
    if (!limit) return program;
    largest_group = std::bit_floor(std::max<std::size_t>(*limit, 1));
  }
}

} // namespace mjpegcl::kernel_routes
