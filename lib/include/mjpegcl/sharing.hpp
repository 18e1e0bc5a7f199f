// Frames in memory that CUDA, Vulkan or OpenGL reads, with no copy. It needs none of their headers.
//
//   mjpegcl::Decoder decoder{{.memory = mjpegcl::Memory::cuda}};
//   ...
//   const mjpegcl::cuda::DevicePlane pixels = mjpegcl::cuda::plane(frame, 0);
//   my_kernel<<<grid, block, 0, stream>>>(pixels.data, pixels.pitch);
//
// Any thread may call these functions. They throw Error, with ErrorCode::unsupported if the
// decoder's device cannot share its memory.
#pragma once

#include <mjpegcl/decoder.hpp>

struct CUctx_st; ///< A CUcontext points to one.

namespace mjpegcl {

/// Memory on the decoder's device that another API addresses too. Threads may share it, and it may
/// outlive the decoder.
struct SharedMemory;

/// Imports memory that the app has exported from Vulkan or CUDA as an opaque file descriptor.
/// `size` is that of the whole allocation. The descriptor stays the caller's, who may close it at
/// once. The memory must be on the decoder's device: compare DeviceInfo::uuid.
MJPEGCL_API std::shared_ptr<const SharedMemory> import_memory(const Decoder& decoder,
                                                              int descriptor, std::size_t size);

struct SharedPlane {
  std::size_t offset = 0; ///< Of the first pixel, in bytes.
  std::size_t pitch = 0;  ///< Bytes from one row to the next.
};

/// Planes in shared memory, as the destination of a packet or an output. The app must have finished
/// with them before it sends the packet, and may read them once it has received the frame. The
/// decoder acquires and releases the memory for OpenCL. An output that does not fit fails, as does
/// one of floats whose offsets and pitches are not whole samples.
MJPEGCL_API std::shared_ptr<const Destination>
shared_destination(std::shared_ptr<const SharedMemory> memory, std::span<const SharedPlane> planes);

namespace cuda {

struct DevicePlane {
  std::uint8_t* data = nullptr; ///< A device pointer.
  std::size_t pitch = 0;        ///< Bytes from one row to the next.
};

/// A plane of a frame in Memory::cuda. The pixels are ready. Queue work on any streams of
/// `context`, then drop the frame at any time: its memory is reused only after all that is queued
/// in that context by then has run. Null is the GPU's primary context, which the CUDA runtime uses;
/// another must outlive the frame. Do not drop a frame while the context captures a graph.
MJPEGCL_API DevicePlane plane(const Frame& frame, std::size_t index, CUctx_st* context = nullptr);

/// New memory on the decoder's GPU that CUDA addresses, such as for a batch tensor. It keeps
/// nothing else alive, and does not count towards the decoder's budget. Freed memory is recycled,
/// so this is quick; but it waits if over a gigabyte of that is still being read.
MJPEGCL_API std::shared_ptr<const SharedMemory> allocate(const Decoder& decoder, std::size_t size);

/// The device pointer of memory from allocate(). The memory is reused as that of a plane() is.
MJPEGCL_API std::uint8_t* address(const SharedMemory& memory, CUctx_st* context = nullptr);

/// CUDA's number for the decoder's GPU, as cudaSetDevice() takes it.
MJPEGCL_API int device(const Decoder& decoder);
/// The number of the GPU that "cuda" means in Options::device, on the calling thread.
MJPEGCL_API int current_device();

} // namespace cuda
} // namespace mjpegcl
