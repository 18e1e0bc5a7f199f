#include "pipeline/lane.hpp"

namespace mjpegcl::pipeline {
namespace {

using jpeg::divide_up;
using jpeg::round_up;

template <typename... Arguments>
cl::Kernel& with_arguments(cl::Kernel& kernel, const Arguments&... arguments) {
  cl_uint index = 0;
  (kernel.setArg(index++, arguments), ...);
  return kernel;
}

/// Each launch is a grid of pictures, as wide as the largest needs.
struct Grid {
  std::size_t chunks = 0;
  std::size_t blocks = 0;
  std::array<std::size_t, 2> strips_and_rows{};
  bool mixed_dc = false; ///< See sort_dc in number_blocks.cl.
};

Grid measure(std::span<const layout::Picture> pictures, std::size_t idct_group) {
  Grid grid;
  for (const layout::Picture& picture : pictures) {
    grid.chunks = std::max<std::size_t>(grid.chunks, picture.chunk_count);
    grid.mixed_dc |= picture.period < picture.blocks_in_mcu;
    std::size_t blocks = 0;
    for (const layout::Component& component : picture.components) {
      blocks += round_up<std::size_t>(component.window_blocks, idct_group);
    }
    grid.blocks = std::max(grid.blocks, blocks);
    for (const layout::Target& target : picture.targets) {
      auto& [strips, rows] = grid.strips_and_rows;
      strips = std::max<std::size_t>(
          strips, divide_up(target.x % layout::STRIP_PIXELS + target.width, layout::STRIP_PIXELS));
      rows = std::max<std::size_t>(rows, target.height);
    }
  }
  return grid;
}

} // namespace

Lane::Lane(Engine& engine, int number) : engine_{engine} {
  if (engine.options.route == Route::libjpeg) return;
  queue_.emplace(*engine.device, engine.profiler, number);
  iqzz_idct_ = {engine.program, "iqzz_idct"};
  write_output_ = {engine.program, "write_output"};
  if (engine.options.route == Route::host) return;
  find_blocks_ = {engine.program, "find_blocks"};
  repair_ = {engine.program, "repair"};
  number_blocks_ = {engine.program, "number_blocks"};
  sort_dc_ = {engine.program, "sort_dc"};
  gather_ = {engine.program, "gather"};
}

void Lane::run(const DeviceWork& work, bool urgent) {
  try {
    enqueue(work);
    queue_->finish(urgent);
  } catch (...) {
    queue_->abandon();
    throw;
  }
}

void Lane::enqueue(const DeviceWork& work) {
  const Grid grid = measure(
      {reinterpret_cast<const layout::Picture*>(work.input.pinned->host + work.pictures_offset),
       work.picture_count},
      engine_.groups.idct);
  const std::size_t faults = work.pictures_offset + work.picture_count * sizeof(layout::Picture);
  const std::size_t fault_bytes = work.picture_count * sizeof(layout::Faults);
  const cl::Buffer& input = work.input.for_kernels();

  queue_->upload(work.input, faults + fault_bytes);
  if (work.index != nullptr) enqueue_huffman(work, grid.chunks, grid.mixed_dc);
  queue_->launch(Stage::idct,
                 with_arguments(iqzz_idct_, input, cl_ulong{work.pictures_offset},
                                work.index != nullptr ? work.index->handle : input,
                                work.scratch->handle),
                 {grid.blocks, work.picture_count, 1}, {engine_.groups.idct, 1, 1});

  const bool to_host = work.output.pinned != nullptr;
  if (to_host) queue_->upload(work.output, 0);
  for (const OutputLaunch& launch : work.launches)
    enqueue_output(work, launch, grid.strips_and_rows);
  if (to_host) queue_->download(work.output, 0, work.output_bytes);
  queue_->download(work.input, faults, fault_bytes);
}

void Lane::enqueue_huffman(const DeviceWork& work, std::size_t chunks, bool mixed_dc) {
  const WorkGroups& groups = engine_.groups;
  const auto launch = [&](Stage stage, cl::Kernel& kernel, std::size_t items, std::size_t group) {
    with_arguments(kernel, work.input.for_kernels(), cl_ulong{work.pictures_offset},
                   work.index->handle, work.scratch->handle);
    queue_->launch(stage, kernel, {items, work.picture_count, 1}, {group, 1, 1});
  };
  launch(Stage::find_blocks, find_blocks_, chunks, groups.walk);
  launch(Stage::repair, repair_, groups.picture, groups.picture);
  launch(Stage::number_blocks, number_blocks_, groups.picture, groups.picture);
  if (mixed_dc) launch(Stage::number_blocks, sort_dc_, groups.picture, groups.picture);
  launch(Stage::gather, gather_, chunks, groups.gather);
}

void Lane::enqueue_output(const DeviceWork& work, const OutputLaunch& launch,
                          std::array<std::size_t, 2> strips_and_rows) {
  constexpr cl_uint first_target = 3;
  with_arguments(write_output_, work.input.for_kernels(),
                 cl_ulong{work.pictures_offset + launch.first_picture * sizeof(layout::Picture)},
                 work.scratch->handle);
  for (cl_uint target = 0; target < layout::TARGET_BUFFERS; ++target) {
    cl_mem buffer = target < launch.buffers.size() ? launch.buffers[target] : nullptr;
    write_output_.setArg(first_target + target, sizeof(cl_mem), &buffer);
  }
  const auto [strips, rows] = strips_and_rows;
  queue_->launch(Stage::color, write_output_,
                 {engine_.device->is_cpu() ? 1 : strips, rows, launch.picture_count},
                 {engine_.groups.output_strips, engine_.groups.output_rows, 1}, &launch.after);
}

} // namespace mjpegcl::pipeline
