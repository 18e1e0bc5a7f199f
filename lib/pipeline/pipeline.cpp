#include "pipeline/pipeline.hpp"

#include "jpeg/copy_data.hpp"

#include <fmt/core.h>

namespace mjpegcl {

using namespace std::chrono_literals;
using pipeline::Batch;
using pipeline::Job;

namespace {

/// Frames may be dropped on any thread without a word to us, so a lack of memory is polled.
constexpr auto memory_poll = 1ms;

/// A timeout that the clock can add without overflow.
std::chrono::nanoseconds bounded(std::chrono::nanoseconds timeout) {
  return std::min<std::chrono::nanoseconds>(timeout, std::chrono::years{100});
}

void fill(std::optional<Batch>& batch, pipeline::Engine& engine, std::list<Job>& jobs) {
  std::size_t packet_bytes = 0;
  for (const Job& job : jobs) {
    packet_bytes += job.packet_bytes;
    // Batches are formed one at a time, and the parser would wait for each line in turn.
    constexpr std::size_t usual_headers = 640;
    for (std::size_t at = 0; at < std::min(job.packet_bytes, usual_headers);
         at += jpeg::cache_line) {
      __builtin_prefetch(&job.packet.data[at], 0, 2);
    }
  }
  batch.emplace(engine, packet_bytes);
  for (Job& job : jobs) {
    if (job.next == Job::Next::examine) job.examine(engine);
    if (!batch->add(job)) break;
  }
}

} // namespace

Decoder::Pipeline::Pipeline(const Options& options) : engine_{options} {
  const int count = engine_.options.tuning.batches_in_flight;
  for (int lane = 0; lane < count; ++lane)
    idle_lanes_.push_back(&lanes_.emplace_back(engine_, lane));
  for (int lane = 0; lane < count; ++lane) {
    threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  }
}

Decoder::Pipeline::~Pipeline() {
  reset();
  threads_.clear();
  engine_.threads.reset(); // Its last task may still be unlocking our mutex.
}

bool Decoder::Pipeline::send(const Packet& packet, std::chrono::nanoseconds timeout) {
  Lock lock{mutex_};
  if (!has_room() && (timeout <= 0ns ||
                      !room_made_.wait_for(lock, bounded(timeout), [&] { return has_room(); }))) {
    return false;
  }
  if (spare_.empty()) spare_.emplace_back();
  queued_.splice(queued_.end(), spare_, spare_.begin());
  Job& job = queued_.back();
  job.packet = packet;
  job.next = Job::Next::examine;
  job.finished = false;
  job.packet_bytes = packet.data.size();
  job.index = sent_++;
  ++in_flight_;
  bytes_in_flight_ += job.packet_bytes;
  wake_lane();
  return true;
}

std::optional<Frame> Decoder::Pipeline::receive(std::optional<std::chrono::nanoseconds> timeout) {
  Lock lock{mutex_};
  std::optional<Clock::time_point> deadline;
  while (ready_.empty()) {
    if (!timeout && in_flight_ == 0) return std::nullopt;
    if (!timeout && in_flight_ == 1 && can_start_batch()) {
      run_batch(lock); // A lone frame is spared two hand-overs between threads.
      continue;
    }
    throw_if_frames_are_held();
    const Clock::time_point now = Clock::now();
    if (!deadline) deadline = now + bounded(timeout.value_or(std::chrono::nanoseconds::max()));
    if (now >= *deadline) return std::nullopt;
    if (std::exchange(starved_, false)) wake_lane(); // The caller may have dropped frames.
    progress_.wait_until(lock, starved_since_ ? std::min(*deadline, now + memory_poll) : *deadline);
  }

  Job& job = ready_.front();
  std::optional<Frame> frame = std::move(job.frame);
  bytes_in_flight_ -= job.packet_bytes;
  spare_.splice(spare_.begin(), ready_, ready_.begin());
  if (starved_since_) starved_since_ = Clock::now();
  if (--in_flight_ == 0) progress_.notify_all();
  room_made_.notify_one();
  return frame;
}

void Decoder::Pipeline::reset() {
  Jobs dropped; // Freed after the lock is gone, since that runs the caller's deleters.
  Lock lock{mutex_};
  // A batch that is being formed may put jobs back.
  const auto all_stopped = [&] {
    dropped.splice(dropped.end(), queued_);
    return !forming_ && streams_.empty();
  };
  while (!all_stopped()) progress_.wait_for(lock, memory_poll);
  dropped.splice(dropped.end(), ready_);
  in_flight_ = bytes_in_flight_ = 0;
  starved_ = false;
  starved_since_.reset();
  room_made_.notify_all();
  progress_.notify_all();
}

std::size_t Decoder::Pipeline::frames_in_flight() const {
  const Lock lock{mutex_};
  return in_flight_;
}

std::uint64_t Decoder::Pipeline::packets_sent() const {
  const Lock lock{mutex_};
  return sent_;
}

Configuration Decoder::Pipeline::configuration() const {
  const Lock lock{mutex_};
  const Options& options = engine_.options;
  return {.device = engine_.device ? std::optional{engine_.device->info} : std::nullopt,
          .route = options.route,
          .threads = options.threads,
          .batch = static_cast<int>(pace_.batch),
          .batches_in_flight = options.tuning.batches_in_flight,
          .max_frames_in_flight = static_cast<int>(frame_bound()),
          .work_group_size =
              engine_.programs ? static_cast<int>(engine_.programs->groups().idct) : 0,
          .memory_budget = options.memory_budget,
          .peak_memory = engine_.buffers->peak()};
}

std::size_t Decoder::Pipeline::frame_bound() const {
  const Options& options = engine_.options;
  if (options.max_frames_in_flight > 0) return options.max_frames_in_flight;
  // A batch for each lane, one that is filling and one that waits its turn.
  const std::size_t batches = pace_.batch * (lanes_.size() + 2);
  // libjpeg-turbo is slow. So that no thread idles meanwhile, many frames may pass one of its own.
  const std::size_t for_each_thread = options.route == Route::libjpeg ? 3
                                      : on_libjpeg_ > 0               ? 24
                                                                      : 0;
  return std::max(batches, std::min(for_each_thread * options.threads, pace_.affordable));
}

bool Decoder::Pipeline::has_room() const {
  // The packets are the caller's memory, but large ones must not pile up without bound.
  return in_flight_ == 0 ||
         (in_flight_ < frame_bound() && bytes_in_flight_ < engine_.options.memory_budget / 4);
}

/// Nothing waits for a batch to fill unless the device has work already: one batch that runs, and
/// one to follow it. So a live stream's frames go at once, and batches grow with the load.
bool Decoder::Pipeline::can_start_batch() const {
  if (forming_ || starved_ || queued_.empty() || idle_lanes_.empty()) return false;
  return queued_.size() >= pace_.batch || lanes_.size() - idle_lanes_.size() < 2;
}

void Decoder::Pipeline::wake_lane() {
  if (can_start_batch()) batch_possible_.notify_one();
}

void Decoder::Pipeline::serve(const std::stop_token& stop) {
  Lock lock{mutex_};
  while (!stop.stop_requested()) {
    if (can_start_batch()) {
      run_batch(lock);
    } else if (starved_) {
      batch_possible_.wait_for(lock, stop, memory_poll, [&] { return can_start_batch(); });
      starved_ = false;
    } else {
      batch_possible_.wait(lock, stop, [&] { return can_start_batch() || starved_; });
    }
  }
}

void Decoder::Pipeline::run_batch(Lock& lock) {
  std::optional<Batch> batch = form_batch(lock);
  if (!batch) {
    batch_possible_.notify_one(); // Some thread must poll.
    return;
  }
  pipeline::Lane& lane = *idle_lanes_.back();
  idle_lanes_.pop_back();
  const bool alone = in_flight_ == 1;
  wake_lane();
  lock.unlock();

  batch->run(lane, alone);
  for (Job* job : batch->jobs()) {
    if (job->next == Job::Next::nothing) job->packet = {};
  }

  lock.lock();
  for (Job* job : batch->jobs()) {
    if (job->next == Job::Next::nothing) {
      mark_finished(*job);
    } else {
      finish_later(*job);
    }
  }
  idle_lanes_.push_back(&lane);
  starved_ = false;
  wake_lane();
  progress_.notify_all();
}

/// Moves the batch's jobs to their streams. Returns nothing if the budget has no room for it.
std::optional<Batch> Decoder::Pipeline::form_batch(Lock& lock) {
  Jobs taken;
  taken.splice(taken.end(), queued_, queued_.begin(),
               std::next(queued_.begin(),
                         static_cast<std::ptrdiff_t>(std::min(queued_.size(), pace_.batch))));
  forming_ = true;
  lock.unlock();

  std::optional<Batch> batch;
  std::optional<pipeline::Pace> pace;
  try {
    engine_.profiler.time(Stage::parse, [&] { fill(batch, engine_, taken); });
    pace = batch->pace();
    if (!batch->reserve()) batch.reset();
    lock.lock();
    for (const Job* job : batch ? batch->jobs() : std::span<Job* const>{}) {
      streams_.try_emplace(job->packet.stream);
    }
  } catch (const std::bad_alloc&) {
    batch.reset(); // As if the budget had no room: it is tried again, and receive() tells of it.
    if (!lock) lock.lock();
    std::erase_if(streams_, [](const auto& stream) { return stream.second.empty(); });
  }

  forming_ = false;
  for (std::size_t count = batch ? batch->jobs().size() : 0; count > 0; --count) {
    Jobs& stream = streams_[taken.front().packet.stream];
    stream.splice(stream.end(), taken, taken.begin());
  }
  queued_.splice(queued_.begin(), taken);
  pace_ = pace.value_or(pace_);
  if (has_room()) room_made_.notify_all();
  starved_ = !batch;
  last_starved_ = Clock::now();
  if (batch) {
    starved_since_.reset();
  } else if (!starved_since_) {
    starved_since_ = Clock::now();
    progress_.notify_all();
  }
  return batch;
}

void Decoder::Pipeline::finish_later(Job& job) {
  const int slow = job.next == Job::Next::libjpeg ? 1 : 0;
  try {
    engine_.threads->post([this, &job, slow](std::size_t thread) {
      job.finish_on_cpu(engine_, engine_.workspaces[thread]);
      job.packet = {};
      const Lock lock{mutex_};
      on_libjpeg_ -= slow;
      mark_finished(job);
      if (std::exchange(starved_, false)) wake_lane();
      progress_.notify_all();
    });
    on_libjpeg_ += slow;
  } catch (const std::bad_alloc& error) {
    job.fail(error);
    job.packet = {};
    mark_finished(job);
  }
}

void Decoder::Pipeline::mark_finished(Job& job) {
  job.finished = true;
  const auto stream = streams_.find(job.frame.stream);
  Jobs& jobs = stream->second;
  ready_.splice(ready_.end(), jobs, jobs.begin(), std::ranges::find(jobs, false, &Job::finished));
  if (jobs.empty()) streams_.erase(stream);
}

/// With no frame ready or being decoded, only the caller can make room.
void Decoder::Pipeline::throw_if_frames_are_held() {
  const Options& options = engine_.options;
  if (!starved_since_ || !streams_.empty() ||
      std::chrono::floor<std::chrono::milliseconds>(last_starved_ - *starved_since_) <=
          options.held_frames_timeout) {
    return;
  }
  starved_since_ = Clock::now();
  throw Error{
      ErrorCode::frames_held,
      fmt::format("frames that are still held fill the memory budget of {} bytes; drop some, "
                  "or raise the budget",
                  options.memory_budget)};
}

} // namespace mjpegcl
