// Turns packets into batches, and finished frames back into order.
#pragma once

#include "pipeline/batch.hpp"

#include <mjpegcl/decoder.hpp>

#include <list>
#include <unordered_map>

namespace mjpegcl {

/// A job moves from list to list by splicing, so the caller's thread allocates nothing:
///
///   spare -> queued -> (in a batch) its stream's list -> ready -> spare
///
/// There is a thread for each lane. One at a time forms a batch from the head of the queue, which
/// keeps memory going to the oldest frames, and then sees that batch through by itself.
class Decoder::Pipeline {
public:
  using Clock = std::chrono::steady_clock;

  explicit Pipeline(const Options& options);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  bool send(const Packet& packet, std::chrono::nanoseconds timeout);
  /// With no timeout, waits as long as any frame is in flight.
  std::optional<Frame> receive(std::optional<std::chrono::nanoseconds> timeout);
  void reset();

  [[nodiscard]] std::size_t frames_in_flight() const;
  [[nodiscard]] std::uint64_t packets_sent() const;
  [[nodiscard]] Configuration configuration() const;
  [[nodiscard]] const pipeline::Engine& engine() const { return engine_; }
  std::vector<StageRun> take_profile() { return engine_.profiler.take(); }

private:
  using Lock = std::unique_lock<std::mutex>;
  using Jobs = std::list<pipeline::Job>;

  [[nodiscard]] std::size_t frame_bound() const;
  [[nodiscard]] bool has_room() const;
  [[nodiscard]] bool can_start_batch() const;
  void wake_lane();

  void serve(const std::stop_token& stop);
  void run_batch(Lock& lock);
  std::optional<pipeline::Batch> form_batch(Lock& lock);
  void finish_later(pipeline::Job& job);
  void mark_finished(pipeline::Job& job);
  void throw_if_frames_are_held();

  pipeline::Engine engine_;
  std::list<pipeline::Lane> lanes_;

  mutable std::mutex mutex_;
  std::condition_variable_any batch_possible_;
  std::condition_variable progress_; ///< A frame became ready, or a batch was formed or ended.
  std::condition_variable room_made_;

  Jobs spare_;
  Jobs queued_;
  std::unordered_map<std::uint32_t, Jobs> streams_; ///< Only those with jobs that are not ready.
  Jobs ready_;
  std::vector<pipeline::Lane*> idle_lanes_;

  std::uint64_t sent_ = 0;
  std::size_t in_flight_ = 0;
  std::size_t bytes_in_flight_ = 0;
  std::size_t on_libjpeg_ = 0;
  pipeline::Pace pace_; ///< Going by the last batch.
  bool forming_ = false;
  bool starved_ = false; ///< The last try found no memory, and nothing has happened since.
  std::optional<Clock::time_point> starved_since_;
  Clock::time_point last_starved_;

  std::vector<std::jthread> threads_;
};

} // namespace mjpegcl
