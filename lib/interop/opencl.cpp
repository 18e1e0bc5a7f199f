// What opencl.hpp declares.
#include "opencl/device_memory.hpp"
#include "opencl/events.hpp"
#include "picture/checks.hpp"
#include "pipeline/pipeline.hpp"

#include <mjpegcl/opencl.hpp>

namespace mjpegcl::opencl {
namespace {

using picture::require;

/// Buffers of the app's, which may be written once its events have happened.
struct AppBuffers : DeviceDestination {
  ~AppBuffers() override {
    if (!driver_is_inherited()) return;
    // A child of fork() must not call the driver, so it forgets the handles.
    for (cl::Buffer& buffer : buffers) buffer() = nullptr;
    for (cl::Event& event : after) event() = nullptr;
  }

  [[nodiscard]] const cl::Buffer& buffer(std::size_t plane) const override {
    return buffers.at(plane);
  }
  [[nodiscard]] bool is_busy() const noexcept override {
    return std::ranges::any_of(after, is_pending) && std::ranges::none_of(after, has_failed);
  }
  void check(const Frame& output, const memory::DeviceMemory* device) const override {
    DeviceDestination::check(output, device);
    require(std::ranges::none_of(after, has_failed),
            "an event that the destination waits for has failed");
  }

  std::vector<cl::Buffer> buffers; ///< One for each plane.
  std::vector<cl::Event> after;
};

const cl::Buffer& checked_buffer(const Frame& frame, std::size_t plane) {
  require(!driver_is_inherited(), inherited_driver_hint);
  require(plane < frame.plane_count, "the frame has no such plane");
  require(frame.memory != Memory::host && frame.storage, "the frame is not in device memory");
  return buffer_of(frame, plane);
}

constexpr bool retain = true;

} // namespace

std::shared_ptr<const AdoptedContext> adopt(cl_context context, cl_device_id device) {
  require(context != nullptr && device != nullptr, "a context and a device are needed");
  require(!driver_is_inherited(), inherited_driver_hint);
  return translating([&] {
    auto adopted = std::make_shared<const AdoptedContext>(
        AdoptedContext{cl::Context{context, retain}, cl::Device{device, retain}});
    require(std::ranges::any_of(adopted->context.getInfo<CL_CONTEXT_DEVICES>(),
                                [&](const cl::Device& member) { return member() == device; }),
            "the device is not in the context");
    return adopted;
  });
}

cl_context context(const Decoder& decoder) {
  const Device* used = decoder.pipeline().device();
  return used != nullptr ? used->context() : nullptr;
}

cl_device_id device(const Decoder& decoder) {
  const Device* used = decoder.pipeline().device();
  return used != nullptr ? used->device() : nullptr;
}

DevicePlane plane(const Frame& frame, std::size_t index, cl_command_queue queue) {
  const cl::Buffer& buffer = checked_buffer(frame, index);
  require(external_memory_of(frame) == nullptr,
          "the frame is in memory that is shared with another API, which must read it");
  require(queue != nullptr, "the queue that will use the plane is needed");
  if (const auto* ours = dynamic_cast<const memory::PooledStorage*>(frame.storage.get())) {
    auto& allocation = static_cast<NativeAllocation&>(allocation_of(*ours->lease));
    translating([&] { allocation.add_reader(cl::CommandQueue{queue, retain}); });
  }
  return {buffer(), frame.planes[index].offset, frame.planes[index].pitch};
}

// The queue is needed here too: PoCL destroys a sub-buffer while commands that use it still wait.
cl_mem create_plane_buffer(const Frame& frame, std::size_t index, cl_command_queue queue) {
  return translating([&] {
    cl::Buffer whole{plane(frame, index, queue).buffer, retain};
    const Plane& wanted = frame.planes[index];
    const std::size_t room = whole.getInfo<CL_MEM_SIZE>() - wanted.offset;
    cl_buffer_region region{wanted.offset, std::min(wanted.pitch * wanted.height, room)};
    // A destination may be a sub-buffer, and those have none of their own.
    if (const cl::Memory parent = whole.getInfo<CL_MEM_ASSOCIATED_MEMOBJECT>();
        parent() != nullptr) {
      region.origin += whole.getInfo<CL_MEM_OFFSET>();
      whole = cl::Buffer{parent(), retain};
    }
    cl::Buffer part = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);

    using Keeper = std::shared_ptr<Storage>;
    auto keeper = std::make_unique<Keeper>(frame.storage);
    part.setDestructorCallback([](cl_mem, void* kept) { delete static_cast<Keeper*>(kept); },
                               keeper.get());
    std::ignore = keeper.release();
    return std::exchange(part(), nullptr);
  });
}

std::shared_ptr<const Destination> device_destination(std::span<const DevicePlane> planes,
                                                      std::span<const cl_event> after) {
  return translating([&] {
    auto destination = std::make_shared<AppBuffers>();
    const auto require_context = [&](const cl::Context& owner) {
      if (destination->context == nullptr) destination->context = owner();
      require(destination->context == owner(), "the buffers and events are in different contexts");
    };
    for (const DevicePlane& given : planes) {
      require(given.buffer != nullptr, "a plane of the destination has no buffer");
      const cl::Buffer buffer{given.buffer, retain};
      require_context(buffer.getInfo<CL_MEM_CONTEXT>());
      constexpr cl_mem_flags unwritable =
          CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
      require((buffer.getInfo<CL_MEM_FLAGS>() & unwritable) == 0,
              "both kernels and the host must be allowed to write a destination's buffers");
      const std::size_t size = buffer.getInfo<CL_MEM_SIZE>();
      destination->buffers.push_back(buffer);
      destination->planes.push_back({.offset = given.offset,
                                     .size = size - std::min(given.offset, size),
                                     .pitch = given.pitch});
    }
    for (cl_event event : after) {
      require(event != nullptr, "an event of the destination is null");
      require_context(destination->after.emplace_back(event, retain).getInfo<CL_EVENT_CONTEXT>());
    }
    return destination;
  });
}

Frame download(const Frame& frame) {
  if (frame.memory == Memory::host || frame.plane_count == 0) return frame;
  return translating([&] {
    const cl::CommandQueue queue{checked_buffer(frame, 0).getInfo<CL_MEM_CONTEXT>()};
    Frame copy = frame;
    std::shared_ptr<Storage> pixels;
    picture::allocate_on_heap(copy, pixels);
    transfer_pixels(Direction::download, copy, frame, queue);
    return copy;
  });
}

} // namespace mjpegcl::opencl
