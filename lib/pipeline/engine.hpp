#pragma once

#include "jpeg/host_huffman.hpp"
#include "opencl/buffer_pool.hpp"
#include "opencl/profiler.hpp"
#include "picture/storage.hpp"
#include "pipeline/log.hpp"
#include "pipeline/program.hpp"
#include "pipeline/thread_pool.hpp"

namespace mjpegcl::pipeline {

/// What one thread keeps from frame to frame.
struct Workspace {
  jpeg::HostHuffman huffman;
  std::shared_ptr<Storage> pixels; ///< For frames that libjpeg-turbo decodes for the device.
  cl::CommandQueue upload_queue;   ///< Likewise; made when it is first needed.
};

/// What all batches of a decoder share: its settled options, the device, threads and memory.
struct Engine {
  /// Throws Error for invalid options, or a device or route that is not there.
  explicit Engine(const Options& given);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// How many pixels make a batch that is worth its launches, and still overlaps with others.
  [[nodiscard]] std::size_t batch_pixels(Memory memory) const;
  /// The share of the budget for one batch.
  [[nodiscard]] std::size_t batch_bytes() const;

  /// As given, but with no route left automatic, and with the memory, threads, budget and batches
  /// in flight that hold.
  Options options;
  std::shared_ptr<spdlog::logger> log;
  opencl::Profiler profiler;

  std::optional<opencl::Device> device;
  std::optional<Programs> programs; ///< Only on the kernel routes.

  std::shared_ptr<opencl::BufferPool> buffers;
  std::vector<Workspace> workspaces; ///< One for each of the pool's threads.
  std::unique_ptr<ThreadPool> threads;
};

} // namespace mjpegcl::pipeline
