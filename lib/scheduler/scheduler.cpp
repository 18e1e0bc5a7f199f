#include "scheduler/scheduler.hpp"

#include "scheduler/cpu_steps.hpp"

#include <fmt/core.h>

namespace mjpegcl::scheduler {
namespace {

using namespace std::chrono_literals;

/// The app's events are polled, since some drivers call back 20 ms late and others not at all for
/// an event that fails.
constexpr auto poll_interval = 250us;

/// A timeout that the clock can add without overflow.
template <typename Duration>
std::chrono::nanoseconds bounded(Duration timeout) {
  return std::clamp<Duration>(timeout, {}, std::chrono::years{100});
}

/// The jobs that go to the thread pool together with the first. Small ones are grouped, since
/// waking a thread for each, and the receiver after it, would take a good part of their time.
std::span<Job* const> first_task(std::span<Job* const> jobs) {
  std::size_t count = 0;
  for (std::size_t pixels = 0; count < jobs.size() && jobs[count]->next == jobs.front()->next &&
                               pixels < pixels_worth_a_thread;) {
    pixels += jobs[count++]->pixels();
  }
  return jobs.first(count);
}

} // namespace

Scheduler::Scheduler(Engine& engine) : engine_{engine}, rehearsals_{engine} {
  // The first batch has a frame for each thread, so that all threads have work from the start.
  batch_size_.affordable_frames = engine.options.threads;
  change_engine([] {});
  engine_.buffers->set_listener([this] { on_memory_freed(); });
}

Scheduler::~Scheduler() {
  reset();
  engine_.buffers->set_listener({});
  threads_.clear();
  rehearsals_.reset();
  engine_.threads.reset(); // Its last task may still be unlocking our mutex.
}

// ---- The caller's side

std::size_t Scheduler::send(std::span<const Packet> packets, std::chrono::nanoseconds timeout) {
  Lock lock{mutex_};
  std::size_t taken = 0;
  const auto admits_next = [&] {
    return taken < packets.size() && has_room(packets[taken].stream);
  };
  if (timeout > 0ns && !packets.empty() && !admits_next()) {
    room_made_.wait_for(lock, bounded(timeout), admits_next);
  }
  try {
    for (; admits_next(); ++taken) enqueue(packets[taken]);
  } catch (const std::bad_alloc&) {
    // If some packets were taken, the caller needs their number rather than the error.
    if (taken == 0) throw;
  }
  if (taken > 0) wake_lane();
  return taken;
}

void Scheduler::enqueue(const Packet& packet) {
  if (spare_.empty()) spare_.emplace_back();
  Stream& stream = streams_[packet.stream];
  Job& job = spare_.front();
  job.packet = packet;
  job.next = Job::Next::examine;
  job.waits_for_app = job.finished = false;
  job.packet_bytes = packet.data.size();
  job.stream = packet.stream;
  job.index = sent_++;
  queued_.splice(queued_.end(), spare_, spare_.begin());
  ++stream.unfinished;
  ++in_flight_;
  bytes_in_flight_ += job.packet_bytes;
}

std::optional<Frame> Scheduler::receive(std::optional<std::chrono::nanoseconds> timeout) {
  Lock lock{mutex_};
  std::optional<Clock::time_point> deadline;
  while (ready_.empty()) {
    if (!timeout && in_flight_ == 0) return std::nullopt;
    if (!timeout && in_flight_ == 1 && can_start_batch()) {
      // This thread runs the only frame in flight, which saves two hand-overs between threads.
      run_batch(lock);
      continue;
    }
    if (timeout == 0ns && !starved_) return std::nullopt;
    const Clock::time_point now = Clock::now();
    if (!deadline) deadline = now + bounded(timeout.value_or(std::chrono::nanoseconds::max()));
    // With no frame ready or being decoded, only the caller can make room.
    const bool frames_are_held = starved_ && started_ == 0;
    const Clock::time_point wake_up =
        frames_are_held ? std::min(*deadline, wait_for_held_frames(now)) : *deadline;
    if (now >= *deadline) return std::nullopt;
    progress_.wait_until(lock, wake_up);
  }

  Job& job = ready_.front();
  std::optional<Frame> frame = std::move(job.frame);
  bytes_in_flight_ -= job.packet_bytes;
  spare_.splice(spare_.begin(), ready_, ready_.begin());
  if (!ready_.empty()) ready_.front().prefetch_for_caller();
  if (--in_flight_ == 0) progress_.notify_all();
  announce_room();
  return frame;
}

/// Another thread may yet drop a frame and so free memory. Returns the deadline for that, or throws
/// if it has passed.
Scheduler::Clock::time_point Scheduler::wait_for_held_frames(Clock::time_point now) {
  const Options& options = engine_.options;
  if (!held_since_) held_since_ = now;
  const Clock::time_point end = *held_since_ + bounded(options.held_frames_timeout);
  if (now < end) return end;
  held_since_.reset();
  throw Error{
      ErrorCode::frames_held,
      fmt::format("frames that are still held fill the memory budget of {} bytes; drop some, "
                  "or raise the budget",
                  options.memory_budget)};
}

void Scheduler::on_memory_freed() {
  const Lock lock{mutex_};
  memory_freed_ = true;
  starved_ = false;
  held_since_.reset();
  wake_lane();
}

void Scheduler::reset() {
  Jobs dropped;
  Lock lock{mutex_};
  // A batch that is being formed may put jobs back.
  progress_.wait(lock, [&] {
    dropped.splice(dropped.end(), queued_);
    if (!is_forming()) parked_.move_all_to(dropped);
    return !is_forming() && started_ == 0;
  });
  dropped.splice(dropped.end(), ready_);
  streams_.clear();
  in_flight_ = bytes_in_flight_ = 0;
  starved_ = false;
  held_since_.reset();
  room_made_.notify_all();
  progress_.notify_all();
}

void Scheduler::change_engine(const std::function<void()>& change) {
  Lock lock{mutex_};
  is_paused_ = true;
  progress_.wait(lock, [&] { return !is_forming(); });
  is_paused_ = starved_ = false;
  lane_needed_.notify_all();
  progress_.notify_all();
  change();
  add_lanes();
}

std::size_t Scheduler::frames_in_flight() const {
  const Lock lock{mutex_};
  return in_flight_;
}

std::uint64_t Scheduler::packets_sent() const {
  const Lock lock{mutex_};
  return sent_;
}

std::size_t Scheduler::batch_frames() const {
  const Lock lock{mutex_};
  return batch_size_.frames;
}

std::size_t Scheduler::max_frames_in_flight() const {
  const Lock lock{mutex_};
  return frame_bound();
}

std::size_t Scheduler::frame_bound() const {
  const Options& options = engine_.options;
  if (options.max_frames_in_flight > 0) return options.max_frames_in_flight;
  // Until the kernels take over, libjpeg-turbo gets no backlog that they would have to wait for.
  constexpr std::size_t tasks_for_a_thread = 3;
  if (engine_.is_warming_up) return tasks_for_a_thread * options.threads;

  // A batch for each lane, one that is filling and one that waits its turn.
  const std::size_t batches = batch_size_.frames * (lane_count_ + 2);
  std::size_t for_each_thread = 0;
  if (engine_.back_end().route() == Route::libjpeg) {
    for_each_thread = tasks_for_a_thread * batch_size_.frames;
  } else if (on_libjpeg_ > 0) {
    // A frame that leaves a kernel route takes libjpeg-turbo about 10 ms, and holds up its stream.
    // Admit more frames meanwhile, so that the other threads have work.
    for_each_thread = 24;
  }
  return std::max(batches,
                  std::min(for_each_thread * options.threads, batch_size_.affordable_frames));
}

bool Scheduler::has_room(std::uint32_t stream) const {
  // Parked frames give the decoder no work, so the automatic bound lets other streams pass them.
  const bool passes_parked = engine_.options.max_frames_in_flight == 0 && !parked_.holds_up(stream);
  const std::size_t counted = in_flight_ - (passes_parked ? parked_.size() : 0);
  // The packets are the caller's memory, but large ones must not pile up without bound.
  return counted == 0 ||
         (counted < frame_bound() && bytes_in_flight_ < engine_.options.memory_budget / 4);
}

/// While frames are parked, only some of the waiting threads may be able to use the new room.
void Scheduler::announce_room() {
  if (parked_.empty()) {
    room_made_.notify_one();
  } else {
    room_made_.notify_all();
  }
}

// ---- The lanes' side

void Scheduler::add_lanes() {
  const auto wanted = static_cast<std::size_t>(engine_.options.tuning.batches_in_flight);
  idle_lanes_.reserve(wanted);
  for (; lane_count_ < wanted; ++lane_count_) {
    threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
    idle_lanes_.push_back(lane_count_);
  }
}

/// Nothing waits for a batch to fill unless the device has work already: one batch that runs, and
/// one to follow it. So a live stream's frames go at once, and batches grow with the load.
bool Scheduler::can_start_batch() const {
  if (is_paused_ || starved_ || queued_.empty() || idle_lanes_.empty()) return false;
  if (is_forming()) return can_draft_beside_others();
  return queued_.size() >= batch_size_.enough_frames() || lane_count_ - idle_lanes_.size() < 2;
}

/// Examining a small frame takes longer than the device needs to decode it. So long batches are
/// drafted side by side, as long as no job has to wait or be put back.
bool Scheduler::can_draft_beside_others() const {
  constexpr std::size_t long_batch = 128;
  return batch_size_.frames >= long_batch && queued_.size() >= batch_size_.enough_frames() &&
         drafts_begun_ - drafts_ended_ < idle_lanes_.size() && !is_polling_ && parked_.empty() &&
         given_back_.empty() && !queued_.front().waits_for_app;
}

bool Scheduler::needs_poller() const {
  return !has_poller_ && (!parked_.empty() || (starved_ && awaits_readers_));
}

void Scheduler::wake_lane() {
  if (can_start_batch() || needs_poller()) lane_needed_.notify_one();
}

void Scheduler::serve(const std::stop_token& stop) {
  Lock lock{mutex_};
  while (!stop.stop_requested()) {
    if (can_start_batch()) {
      // Under load, no lane stays idle for long enough to poll, so a busy one does it.
      if (!parked_.empty()) poll_the_app(lock);
      if (can_start_batch()) run_batch(lock);
    } else if (needs_poller()) {
      has_poller_ = true;
      lane_needed_.wait_for(lock, stop, poll_interval, [&] { return can_start_batch(); });
      has_poller_ = false;
      if (!is_forming()) poll_the_app(lock);
    } else {
      lane_needed_.wait(lock, stop, [&] { return can_start_batch() || needs_poller(); });
    }
  }
}

void Scheduler::poll_the_app(Lock& lock) {
  is_polling_ = true;
  lock.unlock();
  parked_.poll();
  engine_.buffers->collect_read_buffers();
  lock.lock();
  is_polling_ = false;
  if (parked_.resume(queued_)) starved_ = false;
  progress_.notify_all();
}

void Scheduler::run_batch(Lock& lock) {
  Draft draft;
  form_batch(draft, lock);
  std::optional<Batch>& batch = draft.batch;
  if (!batch) {
    wake_lane();
    progress_.notify_all();
    return;
  }
  const std::size_t lane = idle_lanes_.back();
  idle_lanes_.pop_back();
  const bool alone = in_flight_ == 1;
  wake_lane();
  lock.unlock();

  batch->run(lane, alone);
  for (Job* job : batch->jobs()) {
    if (job->next == Job::Next::nothing) job->release_packet();
  }

  lock.lock();
  for (std::span jobs = batch->jobs(); !jobs.empty();) {
    if (jobs.front()->next == Job::Next::nothing) {
      mark_finished(*jobs.front());
      jobs = jobs.subspan(1);
    } else {
      const std::span task = first_task(jobs);
      finish_later(task, lock);
      jobs = jobs.subspan(task.size());
    }
  }
  idle_lanes_.push_back(lane);
  wake_lane();
  progress_.notify_all();
}

/// Takes the jobs for one batch from the head of the queue, and parks those that must wait.
Jobs Scheduler::take_queued() {
  Jobs taken;
  // Each job that is visited here costs a cache miss, during which the caller cannot send. So if
  // most of the queue is wanted, it is taken whole, and the rest is put back.
  if (queued_.size() < 2 * batch_size_.frames && parked_.empty() &&
      !queued_.front().waits_for_app) {
    taken.swap(queued_);
    while (taken.size() > batch_size_.frames)
      queued_.splice(queued_.begin(), taken, std::prev(taken.end()));
    return taken;
  }
  while (!queued_.empty() && taken.size() < batch_size_.frames) {
    const Job& job = queued_.front();
    // A job in `taken` may be put back in the queue, so no later job of its stream may be parked
    // yet.
    if (parked_.holds_up(job.stream) || (job.waits_for_app && taken.empty())) {
      parked_.park(queued_, queued_.begin());
    } else if (job.waits_for_app) {
      break;
    } else {
      taken.splice(taken.end(), queued_, queued_.begin());
    }
  }
  return taken;
}

/// Leaves the draft's batch unset if no job can run, or if the budget has no room for the first.
void Scheduler::form_batch(Draft& draft, Lock& lock) {
  const bool overlaps = is_forming();
  draft.jobs = take_queued();
  if (draft.jobs.empty()) return room_made_.notify_all();
  const std::uint64_t turn = drafts_begun_++;
  if (!overlaps) memory_freed_ = false;
  wake_lane();
  lock.unlock();
  draft.fill(engine_, *rehearsals_);

  lock.lock();
  turn_over_.wait(lock, [&] { return drafts_ended_ == turn; });
  const bool follows_older_jobs = !given_back_.empty();
  lock.unlock();
  if (follows_older_jobs) {
    draft.batch.reset();
  } else {
    draft.reserve(engine_);
  }

  lock.lock();
  if (draft.lacks_heap && !follows_older_jobs) {
    Job& failed = draft.jobs.front();
    start(draft.jobs);
    mark_finished(failed);
  }
  for (std::size_t count = draft.batch ? draft.batch->jobs().size() : 0; count > 0; --count) {
    start(draft.jobs);
  }
  given_back_.splice(given_back_.end(), draft.jobs);
  batch_size_ = draft.size.value_or(batch_size_);
  // A draft that overlapped with another was sized for memory that the other has taken since, so
  // its refusal says nothing about the budget.
  if (!overlaps) {
    starved_ = draft.is_refused && !memory_freed_;
    awaits_readers_ = draft.has_readers;
  }
  end_turn();
  if (in_flight_ - parked_.size() < frame_bound()) room_made_.notify_all();
}

void Scheduler::end_turn() {
  ++drafts_ended_;
  if (!is_forming()) queued_.splice(queued_.begin(), given_back_);
  turn_over_.notify_all();
}

/// Moves the first job of the list to its stream.
void Scheduler::start(Jobs& from) {
  Jobs& started = streams_.at(from.front().stream).started;
  started.splice(started.end(), from, from.begin());
  ++started_;
}

/// One thread of the pool does what is left of these jobs, which all have the same next step.
void Scheduler::finish_later(std::span<Job* const> jobs, Lock& lock) {
  const int is_slow = jobs.front()->next == Job::Next::libjpeg ? 1 : 0;
  try {
    engine_.threads->post(
        [this, own_jobs = std::vector(jobs.begin(), jobs.end()), is_slow](std::size_t thread) {
          for (Job* job : own_jobs) {
            finish_on_cpu(*job, engine_, engine_.workspaces[thread]);
            job->release_packet();
          }
          const Lock own_lock{mutex_};
          on_libjpeg_ -= is_slow;
          for (Job* job : own_jobs) mark_finished(*job);
          progress_.notify_all();
        });
    on_libjpeg_ += is_slow;
  } catch (const std::bad_alloc& error) {
    lock.unlock();
    for (Job* job : jobs) {
      job->fail(error);
      job->release_packet();
    }
    lock.lock();
    for (Job* job : jobs) mark_finished(*job);
  }
}

/// The job becomes ready once the earlier ones of its stream are.
void Scheduler::mark_finished(Job& job) {
  job.finished = true;
  const auto found = streams_.find(job.stream);
  auto& [started, unfinished] = found->second;
  while (!started.empty() && started.front().finished) {
    ready_.splice(ready_.end(), started, started.begin());
    --started_;
    --unfinished;
  }
  if (unfinished == 0) streams_.erase(found);
}

} // namespace mjpegcl::scheduler
