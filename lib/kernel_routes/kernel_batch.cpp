#include "kernel_routes/kernel_batch.hpp"

#include "jpeg/unstuff.hpp"
#include "kernel_routes/describe.hpp"
#include "kernel_routes/stuffed_scans.hpp"

namespace mjpegcl::kernel_routes {

using memory::BufferKind;
using Next = Job::Next;

namespace {

/// Where a scan has several kinds of damage, this is the one that the host's decoder meets first.
jpeg::Damage concealed_damage(const layout::Faults& faults) {
  if (faults.concealed == 0) return jpeg::Damage::none;
  const bool has_bad_run = (faults.concealed & layout::RUN_PAST_BLOCK) != 0;
  const bool lacks_intervals = (faults.concealed & layout::LACKS_INTERVALS) != 0;
  return has_bad_run && !lacks_intervals ? jpeg::Damage::bad_code : jpeg::Damage::ends_early;
}

} // namespace

KernelBatch::KernelBatch(BackEnd& back_end, std::size_t packet_bytes)
    : back_end_{back_end}, packet_bytes_{packet_bytes} {}

void KernelBatch::add(Job& job) {
  before_last_ = extents_;
  if (job.next != Next::decode) return;
  for (const jpeg::Header& header : job.plan.headers()) {
    if (!header.libjpeg_reason.empty() || !could_be_whole(header)) {
      return job.leave_to_libjpeg(header.libjpeg_reason);
    }
  }
  for (std::size_t field = 0; field < job.plan.field_count; ++field) {
    const Slot* previous = slots_.empty() ? nullptr : &slots_.back();
    Slot slot = allot_slot(extents_, job, field, previous);
    if (back_end_.huffman->uploads_scans()) {
      allot_stuffed_scan(slot, extents_, previous, *back_end_.engine.packet_buffers);
    }
    back_end_.huffman->allot(slot, extents_, previous, packet_bytes_);
    slots_.push_back(slot);
  }
  resizes_.allot(slots_.back(), extents_);
}

void KernelBatch::remove_last() {
  extents_ = before_last_;
  slots_.resize(extents_.slots);
  resizes_.shrink_to(extents_);
}

KernelBatch::Requests KernelBatch::requests(std::size_t host_bytes) const {
  const bool has_link = !slots_.empty() && !back_end_.device.info.shares_host_memory;
  Requests wanted;
  wanted[input_pinned] = {BufferKind::pinned, extents_.input()};
  wanted[input_device] = {BufferKind::device, has_link ? extents_.device_input() : 0};
  wanted[index] = {BufferKind::device, extents_.index};
  wanted[scratch] = {BufferKind::device, extents_.scratch()};
  wanted[host_outputs_device] = {BufferKind::device, has_link ? host_bytes : 0};
  return wanted;
}

void KernelBatch::run(std::span<const memory::BufferPool::Lease> working,
                      const scheduler::OutputBuffers& outputs, std::size_t lane_number,
                      bool alone) {
  const opencl::Mirror input{working[input_pinned].get(), working[input_device].get()};
  const BatchBuffers buffers{.input = input,
                             .index = working[index]
                                          ? opencl::allocation_of(*working[index]).buffer()
                                          : input.for_kernels(),
                             .scratch = opencl::allocation_of(*working[scratch]).buffer(),
                             .intermediates_offset = extents_.intermediates_offset(),
                             .host_outputs = {outputs.host, working[host_outputs_device].get()},
                             .device_outputs = outputs.device,
                             .cuda_outputs = outputs.cuda};

  ColorStage colors{back_end_.device, slots_};
  stage(input.host(), lane_number, alone);
  colors.write_records(input.host(), extents_, buffers);
  resizes_.write_records(input.host(), slots_, extents_, buffers);

  Lane& lane = back_end_.lanes[lane_number];
  opencl::translating([&] {
    const std::unique_lock lock = back_end_.device.lock_launches();
    opencl::ExternalAccess access{lane.queue.handle()};
    try {
      acquire_outputs(access, slots_, buffers);
      enqueue(lane, buffers, colors, outputs.host_bytes);
      lane.queue.finish(alone);
      access.release();
    } catch (...) {
      lane.queue.abandon();
      throw;
    }
  });
  read_faults(input.host());
}

/// Unstuffing a large scan is a plain copy. Two hardware threads of one core copy little faster
/// than one, and more copies at once only take memory bandwidth from the uploads. If these threads
/// fall behind, as with many restart markers, the pool adds the others.
std::size_t KernelBatch::staging_threads() const {
  constexpr std::size_t large_scan = 256'000;
  constexpr int threads_to_fill_a_link = 8;
  const int threads = back_end_.engine.options.threads;
  const bool only_copies =
      back_end_.huffman->uploads_scans() && packet_bytes_ >= large_scan * slots_.size();
  return only_copies ? std::max(threads / 2, threads_to_fill_a_link) : threads;
}

/// The CPU's work on each slot, and on each table of the resizes.
void KernelBatch::stage(std::uint8_t* input, std::size_t lane, bool alone) {
  scheduler::Engine& engine = back_end_.engine;
  const std::size_t tables = resizes_.tables().count();
  std::atomic<bool> lacks_memory = false;
  const auto stage_one = [&](std::size_t item, std::size_t thread) {
    if (item >= tables) return stage_slot(slots_[item - tables], input, engine.workspaces[thread]);
    try {
      resizes_.tables().write(item, input, engine.taps, engine.workspaces[thread].table);
    } catch (const std::bad_alloc&) {
      lacks_memory = true;
    }
  };

  const std::size_t items = tables + slots_.size();
  if (alone && slots_.size() == 1) { // So little work is not worth waking the thread pool for.
    for (std::size_t item = 0; item < items; ++item) stage_one(item, engine.lane_thread(lane));
  } else {
    engine.threads->for_each(items, engine.lane_thread(lane), stage_one, staging_threads());
  }
  if (lacks_memory) throw std::bad_alloc{};
}

/// If the CPU finds damage, the Faults say so, and the Pictures give the kernels nothing to do.
void KernelBatch::stage_slot(const Slot& slot, std::uint8_t* input,
                             scheduler::Workspace& workspace) const {
  const auto picture_of = [&](std::size_t geometry) -> layout::Picture& {
    return *at<layout::Picture>(input, slot.picture_offset(extents_, geometry));
  };
  const std::size_t geometries = slot.job->plan.geometries.size();
  for (std::size_t geometry = 0; geometry < geometries; ++geometry) {
    picture_of(geometry) = describe(slot, extents_, geometry);
  }

  bool is_sound = false;
  try {
    is_sound =
        back_end_.huffman->stage(slot, input, picture_of(0), workspace, back_end_.engine.profiler);
  } catch (const std::bad_alloc&) {
    is_sound = false; // The libjpeg route tries again, and reports it if it has no memory either.
  }

  const std::size_t faults = extents_.faults_offset(slot.number);
  *at<layout::Faults>(input, faults) = {
      .scan = is_sound ? 0U : 1U, .range = 0, .concealed = 0, .lost_blocks = 0};
  for (std::size_t geometry = 0; geometry < geometries; ++geometry) {
    layout::Picture& picture = picture_of(geometry);
    if (!is_sound) {
      picture = {};
      picture.chunk_bits = layout::MAX_CHUNK_BITS;
    }
    picture.faults = faults;
  }
}

void KernelBatch::enqueue(Lane& lane, const BatchBuffers& buffers, const ColorStage& colors,
                          std::size_t host_bytes) const {
  const PictureGrid grid{
      {at<const layout::Picture>(buffers.input.host(), extents_.picture_offset(0)),
       extents_.pictures()}};
  const bool to_host = grid.has_work && host_bytes > 0;

  lane.queue.upload(buffers.input, extents_.input());
  if (grid.has_work) {
    upload_stuffed_scans(lane.queue, slots_, buffers.scratch);
    back_end_.huffman->enqueue(lane, buffers, extents_, grid);
    enqueue_idct(lane, buffers, grid);
    if (to_host) lane.queue.upload(buffers.host_outputs, 0);
    colors.enqueue(lane, buffers, extents_, grid);
    resizes_.enqueue(lane, buffers, extents_);
  }
  // The Faults go first. After the pixels they would queue behind every other lane's, so that all
  // lanes ended together and left the link idle.
  lane.queue.download(buffers.input, extents_.faults_offset(0),
                      extents_.slots * sizeof(layout::Faults));
  if (to_host) lane.queue.download(buffers.host_outputs, 0, host_bytes);
}

void KernelBatch::enqueue_idct(Lane& lane, const BatchBuffers& buffers,
                               const PictureGrid& grid) const {
  const opencl::Device& device = back_end_.device;
  Kernel& kernel =
      lane.kernel({.kind = Variant::Kind::idct, .scaled = grid.is_scaled}, "iqzz_idct");
  // Each work-item takes several blocks in turn. But a small batch is done sooner if it is spread
  // over the whole device.
  const std::size_t most_rounds = device.is_cpu() ? 256 : 4;
  const std::size_t groups_to_fill = std::size_t{16} * device.info.compute_units;
  const std::size_t rounds = std::clamp<std::size_t>(
      grid.luma_blocks * extents_.slots / kernel.group / groups_to_fill, 1, most_rounds);
  std::size_t items = 0;
  for (const std::size_t blocks : grid.idct_blocks) {
    items += jpeg::divide_up(blocks, kernel.group * rounds) * kernel.group;
  }
  const cl::Buffer& input = buffers.input.for_kernels();
  kernel.set_arguments(input, cl_ulong{extents_.picture_offset(0)}, buffers.index, buffers.scratch,
                       input, static_cast<cl_uint>(rounds));
  lane.queue.launch(Stage::idct, kernel.handle, {items, extents_.pictures(), 1},
                    {kernel.group, 1, 1});
}

void KernelBatch::read_faults(std::uint8_t* input) {
  jpeg::Damage damage = jpeg::Damage::none; // Of the job's fields so far.
  for (const Slot& slot : slots_) {
    const layout::Faults faults = *at<layout::Faults>(input, extents_.faults_offset(slot.number));
    // If the scan is damaged, the libjpeg route says how, in place of either reason.
    if (faults.scan != 0) {
      slot.job->leave_to_libjpeg("the kernels could not find its blocks");
    } else if (faults.range != 0) {
      slot.job->leave_to_libjpeg("a value is out of the IDCT's exact range");
    }
    damage = std::max(slot.field == 0 ? jpeg::Damage::none : damage, concealed_damage(faults));
    if (slot.field + 1 == slot.job->plan.field_count && slot.job->next == Next::decode) {
      slot.job->set_decoded(back_end_.route(), damage);
    }
  }
}

} // namespace mjpegcl::kernel_routes
