#pragma once

#include "jpeg/host_huffman.hpp"
#include "memory/packet_buffers.hpp"
#include "runtime/log.hpp"
#include "runtime/profiler.hpp"
#include "runtime/thread_pool.hpp"
#include "scheduler/back_end.hpp"

namespace mjpegcl::scheduler {

inline constexpr int most_lanes = 64;

/// What one thread keeps from frame to frame.
struct Workspace {
  jpeg::HostHuffman huffman;
  /// Tables for the device are built here, in the cache, and then streamed to pinned memory.
  std::vector<std::uint32_t> table;
  /// One for each output that libjpeg-turbo decodes in host memory and that is then uploaded.
  std::vector<std::shared_ptr<Storage>> pixels;
};

/// What all batches of a decoder share: its options, threads, memory and back end.
/// Decoder::Pipeline fills it in.
class Engine {
public:
  explicit Engine(const Options& given);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// For the batches that start from now on. Null means libjpeg-turbo. It must outlive them.
  void use(BackEnd* back_end);
  [[nodiscard]] BackEnd& back_end() const { return *back_end_; }
  [[nodiscard]] BackEnd& libjpeg() const { return *libjpeg_; }

  /// Whether the app has left it to the decoder to choose the device and the route.
  [[nodiscard]] bool is_automatic() const;
  /// Whether libjpeg-turbo is to do the work that the device has failed at. The first time, it
  /// warns. After several failures in a row, the device gets no more batches.
  bool falls_back_after(const Error& failure);
  void note_success() { failures_in_a_row_ = 0; }

  /// What all threads together have spent on the libjpeg route.
  [[nodiscard]] std::chrono::nanoseconds libjpeg_time() const {
    return std::chrono::nanoseconds{libjpeg_time_};
  }
  void add_libjpeg_time(std::chrono::nanoseconds time) { libjpeg_time_ += time.count(); }

  /// The lane after the scheduler's, which is for rehearsals.
  [[nodiscard]] std::size_t spare_lane() const { return options.tuning.batches_in_flight; }
  /// The number of the workspace of the thread that runs a lane.
  [[nodiscard]] std::size_t lane_thread(std::size_t lane) const { return options.threads + lane; }

  /// The app's options, with the actual values filled in for threads, budget and batches in flight.
  Options options;
  std::shared_ptr<spdlog::logger> log;
  runtime::Profiler profiler;
  picture::TapsCache taps;

  std::shared_ptr<memory::DeviceMemory> device_memory; ///< Null without a device.
  std::shared_ptr<memory::BufferPool> buffers = std::make_shared<memory::BufferPool>();
  std::shared_ptr<memory::PacketBuffers> packet_buffers = std::make_shared<memory::PacketBuffers>();
  std::vector<Workspace> workspaces; ///< One for each of the pool's threads, then for each lane.
  std::unique_ptr<runtime::ThreadPool> threads;
  /// Set while the device has been opened in the middle of a run, but has not decoded a frame yet.
  std::atomic<bool> is_warming_up = false;

private:
  std::unique_ptr<BackEnd> libjpeg_ = make_libjpeg_back_end();
  std::atomic<BackEnd*> back_end_ = libjpeg_.get();
  std::atomic<std::int64_t> libjpeg_time_ = 0;
  std::atomic<int> failures_in_a_row_ = 0;
  std::atomic_flag has_warned_;
};

} // namespace mjpegcl::scheduler
