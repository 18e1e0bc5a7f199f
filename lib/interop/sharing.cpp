// What sharing.hpp declares.
#include "opencl/device_memory.hpp"
#include "picture/checks.hpp"
#include "pipeline/pipeline.hpp"

#include <mjpegcl/sharing.hpp>

#include <fcntl.h>

namespace mjpegcl {
namespace {

using picture::require;

struct ImportedMemory : SharedMemory {
  ImportedMemory(const opencl::Device& device, int descriptor, std::size_t bytes)
      : memory{device, descriptor, bytes} {
    external = &memory;
    size = bytes;
  }

  opencl::ExternalMemory memory;
};

struct SharedDestination : opencl::DeviceDestination {
  [[nodiscard]] const cl::Buffer& buffer(std::size_t /*plane*/) const override {
    return external->buffer();
  }
};

void require_usable_driver() {
  require(!opencl::driver_is_inherited(), opencl::inherited_driver_hint);
}

} // namespace

std::shared_ptr<const SharedMemory> import_memory(const Decoder& decoder, int descriptor,
                                                  std::size_t size) {
  const opencl::Device& device = decoder.pipeline().memory_to_share().device();
  require(size > 0, "the size of the memory cannot be zero");
  return opencl::translating([&] {
    opencl::require_external_memory(device);
    const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    require(copy >= 0, "the file descriptor is not open, or the process has too many");
    return std::make_shared<ImportedMemory>(device, copy, size);
  });
}

std::shared_ptr<const Destination> shared_destination(std::shared_ptr<const SharedMemory> memory,
                                                      std::span<const SharedPlane> planes) {
  require(memory != nullptr, "the shared memory is null");
  auto destination = std::make_shared<SharedDestination>();
  destination->external = memory->external;
  destination->context = memory->external->context();
  destination->planes.reserve(planes.size());
  for (const auto& [offset, pitch] : planes) {
    const std::size_t start = std::min(offset, memory->size);
    destination->planes.push_back(
        {.offset = memory->offset + start, .size = memory->size - start, .pitch = pitch});
  }
  destination->owner = std::move(memory);
  return destination;
}

namespace cuda {

DevicePlane plane(const Frame& frame, std::size_t index, CUctx_st* context) {
  require_usable_driver();
  require(index < frame.plane_count, "the frame has no such plane");
  require(frame.memory == Memory::cuda && frame.storage, "the frame is not in CUDA's memory");
  const memory::Buffer& buffer = *static_cast<const memory::PooledStorage&>(*frame.storage).lease;
  std::uint8_t* start = static_cast<opencl::CudaAllocation&>(*buffer.allocation).lend(context);
  return {start + frame.planes[index].offset, frame.planes[index].pitch};
}

std::shared_ptr<const SharedMemory> allocate(const Decoder& decoder, std::size_t size) {
  opencl::DeviceMemory& device = decoder.pipeline().memory_to_share();
  require(size > 0, "the size of the memory cannot be zero");
  if (size > device.max_allocation()) {
    throw Error{ErrorCode::limit_exceeded,
                std::to_string(size) + " bytes are past the device's largest buffer"};
  }
  return opencl::translating([&] { return device.cuda().heap->allocate(size); });
}

std::uint8_t* address(const SharedMemory& memory, CUctx_st* context) {
  require_usable_driver();
  const auto* block = dynamic_cast<const opencl::CudaHeap::Block*>(&memory);
  require(block != nullptr, "the memory was imported, so only the app knows its address");
  return block->lend(context);
}

int device(const Decoder& decoder) {
  return decoder.pipeline().memory_to_share().cuda().gpu->ordinal();
}

} // namespace cuda
} // namespace mjpegcl
