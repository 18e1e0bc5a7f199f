#include "pipeline/batch.hpp"

#include "pipeline/prepare.hpp"
#include "pipeline/storage.hpp"
#include "reference/render.hpp"

#include <spdlog/logger.h>

namespace mjpegcl::pipeline {

using opencl::BufferKind;
using Next = Job::Next;

Batch::Batch(Engine& engine, std::size_t packet_bytes)
    : engine_{engine}, packet_bytes_{packet_bytes},
      byte_limit_{std::min(engine.batch_bytes(), engine.buffers->available())} {}

bool Batch::add(Job& job) {
  // A frame that waits for the app goes alone, so that it neither delays nor fails any other.
  if (!jobs_.empty() && (job.waits_for_app || jobs_.back()->waits_for_app)) return false;
  const Tally before = tally_;
  allot(job);

  if (before.pixels > 0) {
    // A launch is as wide as its largest picture for all of them, so a very uneven one wastes time.
    const Options& options = engine_.options;
    const std::size_t target = engine_.batch_pixels(tally_.output_memory.value_or(Memory::device));
    const bool too_many = options.batch == 0 &&
                          std::max(tally_.pixels / 2, tally_.largest * jobs_.size() / 16) > target;
    const bool mixes_memory = before.output_memory && before.output_memory != tally_.output_memory;
    if (too_many || mixes_memory || cost() > byte_limit_) {
      restore(before);
      return false;
    }
  } else if (cost() > engine_.options.memory_budget) {
    restore(before);
    if (job.next == Next::kernels) {
      job.leave_to_libjpeg("the kernels would need more memory than the budget or the device has");
    } else {
      job.fail(
          Error{ErrorCode::limit_exceeded,
                fmt::format("a frame of {}x{} is past the memory budget of {} bytes or the "
                            "device's largest buffer",
                            job.frame.width, job.frame.height, engine_.options.memory_budget)});
    }
    return add(job);
  }
  jobs_.push_back(&job);
  return true;
}

void Batch::allot(Job& job) {
  if (job.next == Next::nothing) return;
  tally_.pixels += job.pixels();
  tally_.largest = std::max(tally_.largest, job.pixels());
  for (std::size_t field = 0; job.next == Next::kernels && field < job.plan.field_count; ++field) {
    slots_.push_back(allot_picture(tally_.extents, job, field,
                                   slots_.empty() ? nullptr : &slots_.back(), packet_bytes_));
  }

  // The kernels cannot write the caller's host memory, so those frames pass through ours.
  if (job.goes_to(Memory::device) || (job.goes_to(Memory::host) && job.next == Next::libjpeg)) {
    return place_in(job.packet.destination, job.frame);
  }
  job.frame.memory = job.goes_to(Memory::host) ? Memory::host : engine_.options.memory;
  job.frame.storage.reset();
  tally_.output_memory = job.frame.memory;
  const std::size_t alignment = engine_.device ? engine_.device->sub_buffer_alignment : 0;
  tally_.extents.output = picture::lay_out_planes(job.frame, tally_.extents.output,
                                                  std::max<std::size_t>(alignment, 128));
}

void Batch::restore(const Tally& tally) {
  tally_ = tally;
  slots_.resize(tally.extents.pictures);
}

std::array<opencl::BufferRequest, Batch::role_count> Batch::requests() const {
  const Extents& extents = tally_.extents;
  const bool kernels = extents.pictures > 0;
  const bool has_link = kernels && !engine_.device->info.shares_host_memory;
  const bool to_host = tally_.output_memory == Memory::host;

  std::array<opencl::BufferRequest, role_count> wanted;
  wanted[input_pinned] = {BufferKind::pinned, extents.input()};
  wanted[input_device] = {BufferKind::device, has_link ? extents.input() : 0};
  wanted[index] = {BufferKind::device, extents.index};
  wanted[scratch] = {BufferKind::device, extents.scratch()};
  wanted[output_host] = {kernels ? BufferKind::pinned : BufferKind::heap,
                         to_host ? extents.output : 0};
  wanted[output_device] = {BufferKind::device, !to_host || has_link ? extents.output : 0};
  return wanted;
}

std::size_t Batch::cost() const {
  std::size_t total = 0;
  for (const auto& [kind, size] : requests()) {
    if (kind != BufferKind::heap && size > 0 && size > engine_.device->max_allocation)
      return SIZE_MAX;
    total += engine_.buffers->cost(size);
  }
  return total;
}

std::optional<Pace> Batch::pace() const {
  if (tally_.pixels == 0) return {};
  const Options& options = engine_.options;
  const std::size_t frames = jobs_.size();
  std::size_t bytes = 1;
  for (const opencl::BufferRequest& request : requests()) bytes += request.size;

  constexpr std::size_t most_frames = 512;
  const std::size_t pixels = engine_.batch_pixels(tally_.output_memory.value_or(Memory::device));
  const std::size_t wanted =
      options.batch > 0 ? options.batch : std::min(pixels * frames / tally_.pixels, most_frames);
  // Sizes are rounded up by as much as a quarter.
  const std::size_t fitting = engine_.batch_bytes() / 5 * 4 / (bytes / frames + 1);
  return Pace{.batch = std::max<std::size_t>(std::min(wanted, fitting), 1),
              .affordable = options.memory_budget / 4 / (tally_.extents.output / frames + 1)};
}

bool Batch::reserve() {
  buffers_ = engine_.buffers->try_reserve(requests());
  return !buffers_.empty();
}

void Batch::run(Lane& lane, bool alone) noexcept {
  try {
    opencl::translating([&] {
      for (const opencl::BufferPool::Lease& buffer : buffers_) {
        if (!buffer || buffer->is_allocated()) continue;
        engine_.profiler.time(Stage::allocate, [&] { engine_.buffers->allocate(*buffer); });
      }
      if (!slots_.empty()) decode(lane, alone);
      hand_over_output();
    });
  } catch (const std::exception& error) {
    engine_.log->info("a batch of {} frames failed: {}", jobs_.size(), error.what());
    for (const opencl::BufferPool::Lease& buffer : buffers_) {
      if (buffer) buffer->spoiled = true;
    }
    for (Job* job : jobs_) {
      if (job->frame.plane_count > 0) job->fail(error);
    }
  }
  buffers_.clear();
}

void Batch::decode(Lane& lane, bool alone) {
  const Extents& extents = tally_.extents;
  const opencl::Mirror output{buffers_[output_host].get(), buffers_[output_device].get()};
  const DeviceWork work{
      .input = {buffers_[input_pinned].get(), buffers_[input_device].get()},
      .index = buffers_[index].get(),
      .scratch = buffers_[scratch].get(),
      .output = output,
      .extents = extents,
      .launches = plan_output_launches(extents.output > 0 ? &output.for_kernels() : nullptr)};

  const auto prepare = [&](std::size_t number, Workspace& workspace) {
    prepare_picture(slots_[number], number, extents, work.input.pinned->host, workspace,
                    engine_.profiler);
  };
  if (alone && slots_.size() == 1) {
    prepare(0, lane.workspace);
  } else {
    engine_.threads->for_each(slots_.size(), [&](std::size_t number, std::size_t thread) {
      prepare(number, engine_.workspaces[thread]);
    });
  }
  lane.run(work, alone);
  read_faults();
}

std::vector<OutputLaunch> Batch::plan_output_launches(const cl::Buffer* own_output) {
  std::vector<OutputLaunch> launches(1);
  for (std::size_t number = 0; number < slots_.size(); ++number) {
    Slot& slot = slots_[number];
    const Job& job = *slot.job;
    if (launches.back().buffers.size() + job.frame.plane_count > layout::TARGET_BUFFERS) {
      launches.push_back({.first_picture = number});
    }
    OutputLaunch& launch = launches.back();
    ++launch.picture_count;

    const Destination* theirs =
        job.goes_to(Memory::device) ? job.packet.destination.get() : nullptr;
    if (theirs != nullptr && job.waits_for_app) launch.after = theirs->after;
    for (std::size_t plane = 0; plane < job.frame.plane_count; ++plane) {
      cl_mem buffer = theirs != nullptr ? theirs->buffer(plane)() : (*own_output)();
      slot.target_buffers[plane] =
          std::ranges::find(launch.buffers, buffer) - launch.buffers.begin();
      if (slot.target_buffers[plane] == launch.buffers.size()) launch.buffers.push_back(buffer);
    }
  }
  return launches;
}

void Batch::read_faults() {
  const auto* faults = reinterpret_cast<const layout::Faults*>(buffers_[input_pinned]->host +
                                                               tally_.extents.faults_offset(0));
  for (const Slot& slot : slots_) {
    // If the scan is damaged, the libjpeg route says how, in place of either reason.
    if (faults->scan != 0) slot.job->leave_to_libjpeg("the kernels could not find its blocks");
    if (faults->range != 0) slot.job->leave_to_libjpeg("a value is out of the IDCT's exact range");
    ++faults;
  }
  for (Job* job : jobs_) {
    if (job->next != Next::kernels) continue;
    reference::set_status(job->frame, job->plan, jpeg::Damage::none);
    job->next = job->goes_to(Memory::host) ? Next::copy : Next::nothing;
  }
}

void Batch::hand_over_output() {
  if (!tally_.output_memory) return;
  opencl::BufferPool::Lease& output =
      buffers_[tally_.output_memory == Memory::host ? output_host : output_device];
  const std::uint8_t* host = output->host;
  const auto storage = std::make_shared<PooledStorage>(std::move(output));
  for (Job* job : jobs_) {
    Frame& frame = job->frame;
    if (frame.plane_count == 0 || frame.storage) continue;
    frame.storage = storage;
    for (Plane& plane : std::span{frame.planes}.first(frame.plane_count)) {
      plane.data = host != nullptr ? host + plane.offset : nullptr;
    }
  }
}

} // namespace mjpegcl::pipeline
