// Where the outputs of a batch go: to the caller's destinations, or to buffers of the decoder's,
// one for each kind of memory.
#pragma once

#include "scheduler/engine.hpp"

namespace mjpegcl::scheduler {

/// The bytes of each buffer that have been dealt out.
struct OutputExtents {
  std::size_t host = 0;
  std::size_t device = 0;
  std::size_t cuda = 0;

  std::size_t& in(Memory memory) {
    return memory == Memory::host ? host : memory == Memory::device ? device : cuda;
  }
};

/// Points each output of an examined job at its destination, or gives it room in a buffer.
void place_outputs(Job& job, const memory::DeviceMemory* device, OutputExtents& extents);

/// Gives a buffer to the outputs that have room in it: those that were placed in `placed_in`.
/// Their kind of memory is set to the buffer's.
void hand_over(memory::BufferPool::Lease buffer, Memory placed_in, std::span<Job* const> jobs);

} // namespace mjpegcl::scheduler
