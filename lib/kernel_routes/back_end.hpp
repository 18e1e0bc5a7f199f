// The GPU Huffman and CPU Huffman routes, as a back end of the scheduler.
#pragma once

#include "kernel_routes/huffman_route.hpp"

namespace mjpegcl::kernel_routes {

class BackEnd final : public scheduler::BackEnd {
public:
  /// Takes the route that the engine's options name, or else the device's fastest. If the app has
  /// named either, it builds the kernels that every frame needs, and throws if that fails. With a
  /// `lane_count` of zero, it has as many lanes as suit the device.
  BackEnd(const opencl::Device& its_device, scheduler::Engine& its_engine, int lane_count);

  [[nodiscard]] Route route() const override { return huffman->name(); }
  [[nodiscard]] scheduler::Workload workload() const override;
  std::unique_ptr<scheduler::BatchDecoder> start_batch(std::size_t packet_bytes) override;

  /// How many of its lanes are worth using within this memory budget.
  [[nodiscard]] int lanes_for(std::size_t budget) const;
  /// Of the IQZZ+IDCT kernel.
  [[nodiscard]] int work_group_size() const { return idct_group_; }

  // What its batches work with.
  const opencl::Device& device;
  scheduler::Engine& engine;
  const std::unique_ptr<HuffmanRoute> huffman;
  Programs programs;
  std::deque<Lane> lanes;

private:
  int idct_group_ = 0;
};

} // namespace mjpegcl::kernel_routes
