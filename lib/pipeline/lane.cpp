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

/// Which variant of the output kernel takes the picture.
Subsampling chroma_variant(const layout::Picture& picture) {
  const auto& [luma, cb, cr] = picture.components;
  const bool usual = picture.component_count == 3 && picture.rgb_coded == 0 &&
                     luma.expand_x * luma.expand_y == 1 && cb.expand_x == cr.expand_x &&
                     cb.expand_y == cr.expand_y &&
                     (cb.smooth != 0 || cb.expand_x * cb.expand_y == 1);
  return usual ? Subsampling{static_cast<int>(cb.expand_x), static_cast<int>(cb.expand_y)}
               : any_chroma;
}

} // namespace

/// Each launch is a grid of pictures, as wide as the largest needs.
struct Grid {
  Grid(std::span<const layout::Picture> pictures, std::size_t idct_span) {
    for (const layout::Picture& picture : pictures) {
      if (picture.component_count == 0) continue; // Found damaged on the host.
      chunks = std::max<std::size_t>(chunks, picture.chunk_count);
      table_pairs = std::max<std::size_t>(table_pairs, picture.pair_count);
      mixes_dc |= picture.period < picture.blocks_in_mcu;
      chroma = !chroma || chroma == chroma_variant(picture) ? chroma_variant(picture) : any_chroma;
      std::size_t own_blocks = 0;
      for (const layout::Component& component : picture.components) {
        own_blocks += round_up<std::size_t>(component.window_blocks, idct_span);
      }
      blocks = std::max(blocks, own_blocks);
      for (const layout::Target& target : picture.targets) {
        constexpr std::size_t strip = layout::STRIP_PIXELS;
        strips = std::max(strips, divide_up(target.x % strip + target.width, strip));
        rows = std::max<std::size_t>(rows, target.height);
      }
    }
  }

  std::size_t chunks = 0;
  std::size_t table_pairs = 0;
  std::size_t blocks = 0;
  std::size_t strips = 0;
  std::size_t rows = 0;
  bool mixes_dc = false;             ///< See walk.cl.
  std::optional<Subsampling> chroma; ///< Unset if no picture is left to decode.
};

Lane::Lane(Engine& engine, int number) : engine_{engine} {
  if (engine.options.route == Route::libjpeg) return;
  queue_.emplace(*engine.device, engine.profiler, number);
  iqzz_idct_ = {engine.programs->transform(), "iqzz_idct"};
  if (engine.options.route == Route::host) return;
  find_blocks_ = {engine.programs->transform(), "find_blocks"};
  repair_ = {engine.programs->transform(), "repair"};
  number_blocks_ = {engine.programs->transform(), "number_blocks"};
  sort_dc_ = {engine.programs->transform(), "sort_dc"};
  gather_ = {engine.programs->transform(), "gather"};
}

void Lane::run(const DeviceWork& work, bool urgent) {
  if (engine_.device->is_cpu()) {
    // Other batches must not wait for the app behind the lock.
    for (const OutputLaunch& launch : work.launches) {
      if (!launch.after.empty()) cl::Event::waitForEvents(launch.after);
    }
  }
  const std::unique_lock lock = engine_.device->lock_launches();
  try {
    enqueue(work);
    queue_->finish(urgent);
  } catch (...) {
    queue_->abandon();
    throw;
  }
}

void Lane::enqueue(const DeviceWork& work) {
  const WorkGroups& groups = engine_.programs->groups();
  const Grid grid{
      {reinterpret_cast<const layout::Picture*>(work.input.pinned->host + work.pictures_offset),
       work.picture_count},
      groups.idct * groups.blocks_at_once};
  const std::size_t faults = work.pictures_offset + work.picture_count * sizeof(layout::Picture);
  const std::size_t fault_bytes = work.picture_count * sizeof(layout::Faults);
  const cl::Buffer& input = work.input.for_kernels();

  queue_->upload(work.input, faults + fault_bytes);
  if (grid.chroma) {
    if (work.index != nullptr) enqueue_huffman(work, grid);
    with_arguments(iqzz_idct_, input, cl_ulong{work.pictures_offset},
                   work.index != nullptr ? work.index->handle : input, work.scratch->handle, input);
    queue_->launch(Stage::idct, iqzz_idct_,
                   {grid.blocks / groups.blocks_at_once, work.picture_count, 1},
                   {groups.idct, 1, 1});

    const bool to_host = work.output.pinned != nullptr;
    if (to_host) queue_->upload(work.output, 0);
    for (const OutputLaunch& launch : work.launches) enqueue_output(work, grid, launch);
    if (to_host) queue_->download(work.output, 0, work.output_bytes);
  }
  queue_->download(work.input, faults, fault_bytes);
}

void Lane::enqueue_huffman(const DeviceWork& work, const Grid& grid) {
  const WorkGroups& groups = engine_.programs->groups();
  const auto launch = [&](Stage stage, cl::Kernel& kernel, std::size_t items, std::size_t group) {
    with_arguments(kernel, work.input.for_kernels(), cl_ulong{work.pictures_offset},
                   work.index->handle, work.scratch->handle);
    queue_->launch(stage, kernel, {items, work.picture_count, 1}, {group, 1, 1});
  };
  constexpr cl_uint pairs_argument = 4;
  const auto pairs = cl::Local(grid.table_pairs * layout::PAIR_ENTRIES * sizeof(cl_uint));
  find_blocks_.setArg(pairs_argument, pairs);
  repair_.setArg(pairs_argument, pairs);
  launch(Stage::find_blocks, find_blocks_, grid.chunks, groups.walk);
  launch(Stage::repair, repair_, groups.picture, groups.picture);
  launch(Stage::number_blocks, number_blocks_, groups.picture, groups.picture);
  if (grid.mixes_dc) launch(Stage::number_blocks, sort_dc_, groups.picture, groups.picture);
  launch(Stage::gather, gather_, grid.chunks * groups.gather_team, groups.gather);
}

void Lane::enqueue_output(const DeviceWork& work, const Grid& grid, const OutputLaunch& launch) {
  if (output_chroma_ != grid.chroma) {
    write_output_ = {engine_.programs->output(*grid.chroma), "write_output"};
    output_chroma_ = grid.chroma;
  }
  constexpr cl_uint first_target = 3;
  with_arguments(write_output_, work.input.for_kernels(),
                 cl_ulong{work.pictures_offset + launch.first_picture * sizeof(layout::Picture)},
                 work.scratch->handle);
  for (cl_uint target = 0; target < layout::TARGET_BUFFERS; ++target) {
    cl_mem buffer = target < launch.buffers.size() ? launch.buffers[target] : nullptr;
    write_output_.setArg(first_target + target, sizeof(cl_mem), &buffer);
  }
  const WorkGroups& groups = engine_.programs->groups();
  queue_->launch(Stage::color, write_output_,
                 {engine_.device->is_cpu() ? 1 : grid.strips, grid.rows, launch.picture_count},
                 {groups.output_strips, groups.output_rows, 1}, &launch.after);
}

} // namespace mjpegcl::pipeline
