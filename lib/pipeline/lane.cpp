#include "pipeline/lane.hpp"

namespace mjpegcl::pipeline {
namespace {

/// Returns the number of the next argument.
template <typename... Arguments>
cl_uint set_arguments(cl::Kernel& kernel, const Arguments&... arguments) {
  cl_uint index = 0;
  (kernel.setArg(index++, arguments), ...);
  return index;
}

const cl::Buffer& index_buffer(const DeviceWork& work) {
  return work.index != nullptr ? work.index->handle : work.input.for_kernels();
}

} // namespace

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
  if (engine_.device->needs_launch_lock()) {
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
  const Extents& extents = work.extents;
  const auto* pictures =
      reinterpret_cast<const layout::Picture*>(work.input.pinned->host + extents.picture_offset(0));
  const Grid grid{{pictures, extents.pictures}};

  queue_->upload(work.input, extents.input());
  const bool to_host = grid.chroma && work.output.pinned != nullptr;
  if (grid.chroma) {
    choose_output_kernel(*grid.chroma);
    if (work.index != nullptr) enqueue_huffman(work, grid);
    enqueue_idct(work, grid);
    if (to_host) queue_->upload(work.output, 0);
    for (const OutputLaunch& launch : work.launches) enqueue_output(work, grid, launch);
  }
  // The Faults go first. After the pixels they would queue behind every other lane's, so that all
  // lanes ended together and left the link idle.
  queue_->download(work.input, extents.faults_offset(0), extents.pictures * sizeof(layout::Faults));
  if (to_host) queue_->download(work.output, 0, extents.output);
}

void Lane::choose_output_kernel(Subsampling chroma) {
  if (output_.chroma == chroma) return;
  const bool fused = fuses_luma(*engine_.device, engine_.options, chroma);
  const cl::Kernel kernel{engine_.programs->output(chroma), fused ? "luma_to_rgb" : "write_output"};
  output_ = {chroma, kernel, fused,
             kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(engine_.device->device)};
}

void Lane::enqueue_huffman(const DeviceWork& work, const Grid& grid) {
  const WorkGroups& groups = engine_.programs->groups();
  const auto launch = [&](Stage stage, cl::Kernel& kernel, std::size_t items, std::size_t group,
                          const auto&... more) {
    set_arguments(kernel, work.input.for_kernels(), cl_ulong{work.extents.picture_offset(0)},
                  work.index->handle, work.scratch->handle, more...);
    queue_->launch(stage, kernel, {items, work.extents.pictures, 1}, {group, 1, 1});
  };
  const auto pairs = cl::Local(grid.table_pairs * layout::PAIR_ENTRIES * sizeof(cl_uint));
  launch(Stage::find_blocks, find_blocks_, grid.chunks, groups.walk, pairs);
  launch(Stage::repair, repair_, groups.picture, groups.picture, pairs);
  launch(Stage::number_blocks, number_blocks_, groups.picture, groups.picture);
  if (grid.mixes_dc) launch(Stage::number_blocks, sort_dc_, groups.picture, groups.picture);
  launch(Stage::gather, gather_, grid.chunks * groups.gather_team, groups.gather);
}

void Lane::enqueue_idct(const DeviceWork& work, const Grid& grid) {
  const WorkGroups& groups = engine_.programs->groups();
  const cl_uint first_component = output_.fuses_luma ? 1 : 0;
  // A small batch is done sooner if it is spread over the whole device.
  const std::size_t groups_to_fill = std::size_t{16} * engine_.device->info.compute_units;
  const std::size_t rounds = std::clamp<std::size_t>(
      grid.blocks[0] * work.extents.pictures / groups.idct / groups_to_fill, 1, groups.idct_rounds);
  std::size_t items = 0;
  for (const std::size_t blocks : std::span{grid.blocks}.subspan(first_component)) {
    items += jpeg::divide_up(blocks, groups.idct * rounds) * groups.idct;
  }
  const cl::Buffer& input = work.input.for_kernels();
  set_arguments(iqzz_idct_, input, cl_ulong{work.extents.picture_offset(0)}, index_buffer(work),
                work.scratch->handle, input, static_cast<cl_uint>(rounds), first_component);
  queue_->launch(Stage::idct, iqzz_idct_, {items, work.extents.pictures, 1}, {groups.idct, 1, 1});
}

void Lane::enqueue_output(const DeviceWork& work, const Grid& grid, const OutputLaunch& launch) {
  const cl::Buffer& input = work.input.for_kernels();
  const cl::Buffer& scratch = work.scratch->handle;
  cl::Kernel& kernel = output_.kernel;
  const cl_ulong pictures = work.extents.picture_offset(launch.first_picture);
  const cl_uint first_target =
      output_.fuses_luma
          ? set_arguments(kernel, input, pictures, index_buffer(work), scratch, input)
          : set_arguments(kernel, input, pictures, scratch);
  for (cl_uint target = 0; target < layout::TARGET_BUFFERS; ++target) {
    cl_mem buffer = target < launch.buffers.size() ? launch.buffers[target] : nullptr;
    kernel.setArg(first_target + target, sizeof(cl_mem), &buffer);
  }

  const WorkGroups& groups = engine_.programs->groups();
  if (output_.fuses_luma) {
    queue_->launch(Stage::color, kernel, {grid.blocks[0] / 2, launch.picture_count, 1},
                   {groups.idct, 1, 1}, &launch.after);
  } else {
    // This kernel states no size, so the device may allow it less than the usual one.
    const std::size_t most = output_.largest_group;
    const std::size_t strips = std::min(groups.output_strips, most);
    queue_->launch(Stage::color, kernel,
                   {engine_.device->is_cpu() ? 1 : grid.strips, grid.rows, launch.picture_count},
                   {strips, std::min(groups.output_rows, most / strips), 1}, &launch.after);
  }
}

} // namespace mjpegcl::pipeline
