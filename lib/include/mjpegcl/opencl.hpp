// For apps that use OpenCL themselves. The only C++ header with OpenCL's types in it.
// Any thread may call these functions. They throw Error.
#pragma once

#include <mjpegcl/decoder.hpp>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

namespace mjpegcl::opencl {

/// For Options::context: the decoder works in the app's context, on queues of its own.
/// Retains both handles.
MJPEGCL_API std::shared_ptr<const AdoptedContext> adopt(cl_context context, cl_device_id device);

/// The decoder's context and device, not retained. Null if it does not use OpenCL.
MJPEGCL_API cl_context context(const Decoder& decoder);
MJPEGCL_API cl_device_id device(const Decoder& decoder);

struct DevicePlane {
  cl_mem buffer = nullptr;
  std::size_t offset = 0; ///< Of the first pixel, in bytes.
  std::size_t pitch = 0;  ///< Bytes from one row to the next.
};

/// A plane of a frame in device memory, for commands on `queue`. The pixels are ready, and the
/// buffer is not retained. Queue the commands, then drop the frame at any time: its memory is
/// reused only after all that is in `queue` by then has run.
MJPEGCL_API DevicePlane plane(const Frame& frame, std::size_t index, cl_command_queue queue);

/// A buffer that starts at the plane, as OpenCV needs, for commands on `queue`. The caller releases
/// it. It keeps the pixels by itself, until it is released and all that is in `queue` by then has
/// run.
MJPEGCL_API cl_mem create_plane_buffer(const Frame& frame, std::size_t index,
                                       cl_command_queue queue);

/// Buffers of the app's, in the decoder's context, as the destination of a packet or an output.
/// They are written only after the events in `after`, whose queues the app must have flushed. Until
/// then the packet and the later ones of its stream wait, so the events may not depend on those.
/// An output that does not fit fails, as does one of floats whose offsets and pitches are not whole
/// samples. Bytes outside the output are left alone. Retains the buffers and the events.
MJPEGCL_API std::shared_ptr<const Destination>
device_destination(std::span<const DevicePlane> planes, std::span<const cl_event> after = {});

/// The frame itself if it is in host memory; else a copy of it there, from CUDA's or shared memory
/// too. Further outputs stay where
/// they are: pass each that you need. Blocks, and is not tuned:
/// Memory::host is the fast way to have every frame on the host.
MJPEGCL_API Frame download(const Frame& frame);

} // namespace mjpegcl::opencl
