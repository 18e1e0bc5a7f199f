// Turns packets into batches, and finished frames back into order.
#pragma once

#include "scheduler/draft.hpp"
#include "scheduler/parked_jobs.hpp"

#include <unordered_map>

namespace mjpegcl::scheduler {

/// A job moves from list to list:
///
///   spare -> queued -> (in a batch) its stream's list -> ready -> spare
///             ^  v
///            parked
///
/// A lane is a thread that runs one batch at a time. It drafts the batch from the head of the
/// queue, and then runs it to its end. Drafts reserve their memory in the order of the queue, so
/// memory always goes to the oldest frames.
///
/// A frame that is dropped may call back here through the pool. So no frame and no packet's owner
/// may be released while the mutex is held.
class Scheduler {
public:
  explicit Scheduler(Engine& engine);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// Returns how many of the packets it has taken, from the first on.
  std::size_t send(std::span<const Packet> packets, std::chrono::nanoseconds timeout);
  /// With no timeout, waits as long as any frame is in flight.
  std::optional<Frame> receive(std::optional<std::chrono::nanoseconds> timeout);
  void reset();
  /// Calls `change` while no batch is being formed. It may give the engine a device, another budget
  /// and more lanes, if libjpeg-turbo has been its only back end so far.
  void change_engine(const std::function<void()>& change);

  [[nodiscard]] std::size_t frames_in_flight() const;
  [[nodiscard]] std::uint64_t packets_sent() const;
  // Both values are for frames like the most recent one.
  [[nodiscard]] std::size_t batch_frames() const;
  [[nodiscard]] std::size_t max_frames_in_flight() const;

private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  struct Stream {
    Jobs started;               ///< Those that have been in a batch, and are not ready.
    std::size_t unfinished = 0; ///< With those that are queued or parked.
  };

  [[nodiscard]] std::size_t frame_bound() const;
  [[nodiscard]] bool has_room(std::uint32_t stream) const;
  void enqueue(const Packet& packet);
  void announce_room();
  Clock::time_point wait_for_held_frames(Clock::time_point now);
  void on_memory_freed();

  void add_lanes();
  [[nodiscard]] bool can_start_batch() const;
  [[nodiscard]] bool can_draft_beside_others() const;
  /// Whether a thread works on queued or parked jobs without the mutex.
  [[nodiscard]] bool is_forming() const { return is_polling_ || drafts_begun_ != drafts_ended_; }
  [[nodiscard]] bool needs_poller() const;
  void wake_lane();
  void serve(const std::stop_token& stop);
  void poll_the_app(Lock& lock);

  void run_batch(Lock& lock);
  Jobs take_queued();
  void form_batch(Draft& draft, Lock& lock);
  void end_turn();
  void start(Jobs& from);
  void finish_later(std::span<Job* const> jobs, Lock& lock);
  void mark_finished(Job& job);

  Engine& engine_;
  std::optional<Rehearsals> rehearsals_;

  mutable std::mutex mutex_;
  std::condition_variable_any lane_needed_;
  std::condition_variable progress_; ///< A frame became ready, or a batch was formed or ended.
  std::condition_variable room_made_;
  std::condition_variable turn_over_;

  Jobs spare_;
  Jobs queued_;
  Jobs given_back_; ///< By drafts. They go back to the queue once no draft is left.
  ParkedJobs parked_;
  std::unordered_map<std::uint32_t, Stream> streams_; ///< Only those with unfinished jobs.
  Jobs ready_;
  std::size_t lane_count_ = 0;
  std::vector<std::size_t> idle_lanes_;

  std::uint64_t sent_ = 0;
  std::uint64_t drafts_begun_ = 0;
  std::uint64_t drafts_ended_ = 0;
  std::size_t in_flight_ = 0;
  std::size_t bytes_in_flight_ = 0;
  std::size_t started_ = 0;
  std::size_t on_libjpeg_ = 0;
  BatchSize batch_size_; ///< Going by the last batch.

  bool is_paused_ = false;      ///< For change_engine().
  bool is_polling_ = false;     ///< A thread is in poll_the_app().
  bool has_poller_ = false;     ///< An idle lane's thread wakes up from time to time.
  bool memory_freed_ = false;   ///< Since the latest batch began to form.
  bool starved_ = false;        ///< The budget had no room, and no buffer has come back since.
  bool awaits_readers_ = false; ///< When it had none, the app's commands were reading some buffers.
  /// When receive() first found that only the caller can make room.
  std::optional<Clock::time_point> held_since_;

  std::vector<std::jthread> threads_;
};

} // namespace mjpegcl::scheduler
