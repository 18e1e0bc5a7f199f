#include "scheduler/batch.hpp"

#include "picture/status.hpp"
#include "picture/storage.hpp"

#include <spdlog/logger.h>

namespace mjpegcl::scheduler {
namespace {

using memory::BufferKind;
using Lease = memory::BufferPool::Lease;
using Next = Job::Next;

std::size_t largest_output(const Frame& frame) {
  std::pair<std::size_t, std::size_t> largest; // Its bytes, and its number.
  picture::for_each_live_output(frame, [&](const Frame& output, std::size_t number) {
    largest = std::max(largest, {picture::pixel_bytes(output), number});
  });
  return largest.second;
}

} // namespace

Batch::Batch(Engine& engine, std::size_t packet_bytes)
    : engine_{engine}, back_end_{exit_delay_.is_too_late() ? engine.libjpeg() : engine.back_end()},
      workload_{back_end_.workload()}, decoder_{back_end_.start_batch(packet_bytes)},
      byte_limit_{
          std::min(engine.options.memory_budget / (engine.options.tuning.batches_in_flight + 1),
                   engine.buffers->available())} {}

bool Batch::add(Job& job) {
  const Totals before = totals_;
  decoder_->add(job);
  if (job.next != Next::nothing) {
    totals_.pixels += job.pixels();
    totals_.largest_frame = std::max(totals_.largest_frame, job.pixels());
    totals_.uses_back_end |= job.next == Next::decode;
    place_outputs(job, engine_.device_memory.get(), totals_.outputs);
  }

  const bool is_first = before.pixels == 0;
  if (is_first ? engine_.buffers->cost(requests()) <= engine_.options.memory_budget
               : !is_too_large()) {
    jobs_.push_back(&job);
    return true;
  }
  totals_ = before;
  decoder_->remove_last();
  if (!is_first) return false;
  make_smaller(job);
  return add(job);
}

bool Batch::is_too_large() const {
  if (engine_.buffers->cost(requests()) > byte_limit_) return true;
  if (engine_.options.batch > 0) return false;
  // A kernel launch gives every picture as many work-items as the largest one needs, so a batch of
  // very different sizes wastes time.
  const bool is_uneven = totals_.largest_frame * jobs_.size() / 16 > workload_.batch_pixels;
  return is_uneven || totals_.pixels / 2 > workload_.batch_pixels ||
         totals_.outputs.host / 2 > workload_.batch_host_bytes;
}

/// For a job that the whole budget cannot hold.
void Batch::make_smaller(Job& job) const {
  if (job.next == Next::decode) {
    return job.leave_to_libjpeg(
        "the kernels would need more memory than the budget or the device has");
  }
  const std::size_t number = largest_output(job.frame);
  const Frame& output = job.frame.output(number);
  job.fail_output(number,
                  Error{ErrorCode::limit_exceeded,
                        fmt::format("a frame of {}x{} is past the memory budget of {} bytes or the "
                                    "device's largest buffer",
                                    output.width, output.height, engine_.options.memory_budget)});
}

Batch::Requests Batch::requests() const {
  const auto [host, device, cuda] = totals_.outputs;
  Requests wanted;
  wanted[host_outputs] = {totals_.uses_back_end ? BufferKind::pinned : BufferKind::heap, host};
  wanted[device_outputs] = {BufferKind::device, device};
  wanted[cuda_outputs] = {BufferKind::cuda, cuda};
  std::ranges::copy(decoder_->requests(host), wanted.begin() + role_count);
  return wanted;
}

std::optional<BatchSize> Batch::suitable_size() const {
  if (totals_.pixels == 0) return {};
  const Options& options = engine_.options;
  const auto frames_in = [&](std::size_t room, std::size_t used) {
    return room / std::max<std::size_t>(used / jobs_.size(), 1);
  };
  // The budget must hold a batch in every lane, and the outputs of two more: one that waits to be
  // received, and one that the caller has.
  const auto [host, device, cuda] = totals_.outputs;
  const std::size_t output_bytes = host + device + cuda;
  std::size_t bytes = 2 * output_bytes;
  for (const memory::BufferRequest& request : requests())
    bytes += request.size * options.tuning.batches_in_flight;

  // This limits only frames of under about 300x200 pixels.
  constexpr std::size_t most_frames = 2048;
  const std::size_t wanted =
      options.batch > 0
          ? options.batch
          : std::min({frames_in(workload_.batch_pixels, totals_.pixels),
                      frames_in(workload_.batch_host_bytes, totals_.outputs.host), most_frames});
  // The pool rounds sizes up by as much as an eighth, and short batches have buffers of their own.
  // If these buffers did not all fit in the budget, the pool would free and allocate memory for
  // every batch, and run at a third of the speed.
  const std::size_t fitting = frames_in(options.memory_budget / 8 * 7, bytes);
  return BatchSize{.frames = std::max<std::size_t>(std::min(wanted, fitting), 1),
                   .affordable_frames = frames_in(options.memory_budget / 4, output_bytes)};
}

bool Batch::reserve() {
  buffers_ = engine_.buffers->try_reserve(requests());
  return !buffers_.empty();
}

void Batch::run(std::size_t lane, bool alone) noexcept {
  try {
    try {
      decode(lane, alone);
    } catch (const Error& failure) {
      if (!engine_.falls_back_after(failure)) throw;
      fall_back(failure);
    }
    hand_over(std::move(buffers_[host_outputs]), Memory::host, jobs_);
    hand_over(std::move(buffers_[device_outputs]), Memory::device, jobs_);
    hand_over(std::move(buffers_[cuda_outputs]), Memory::cuda, jobs_);
  } catch (const std::exception& error) {
    engine_.log->info("a batch of {} frames failed: {}", jobs_.size(), error.what());
    for (const Lease& buffer : buffers_) {
      if (buffer) buffer->spoiled = true;
    }
    for (Job* job : jobs_) job->fail(error);
  }
  buffers_.clear();
}

void Batch::allocate(memory::Buffer& buffer) {
  if (buffer.allocation) return;
  engine_.profiler.time(Stage::allocate, [&] { engine_.buffers->allocate(buffer); });
}

void Batch::decode(std::size_t lane, bool alone) {
  for (const Lease& buffer : buffers_) {
    if (buffer) allocate(*buffer);
  }
  if (!totals_.uses_back_end) return;
  decoder_->run(std::span{buffers_}.subspan(role_count),
                {buffers_[device_outputs].get(), buffers_[cuda_outputs].get(),
                 buffers_[host_outputs].get(), totals_.outputs.host},
                lane, alone);
  engine_.note_success();
}

/// The jobs keep their room in the budget, so no later frame can take it from them. Only the
/// allocations are replaced, since the state of the old ones is unknown.
void Batch::fall_back(const Error& failure) {
  for (const Lease& buffer : buffers_) {
    if (buffer) buffer->allocation.reset();
  }
  const auto allocate_as = [&](Role role, BufferKind kind) {
    if (!buffers_[role]) return;
    buffers_[role]->kind = kind;
    allocate(*buffers_[role]);
  };
  allocate_as(host_outputs, BufferKind::heap);
  allocate_as(cuda_outputs, BufferKind::cuda);
  try {
    allocate_as(device_outputs, BufferKind::device);
  } catch (const Error&) {
    allocate_as(device_outputs, BufferKind::heap);
  }
  for (Job* job : jobs_) {
    if (job->next == Next::decode) job->leave_to_libjpeg(failure.what());
  }
}

} // namespace mjpegcl::scheduler
