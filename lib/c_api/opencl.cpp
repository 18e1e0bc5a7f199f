// What opencl.h declares.
#include "c_api/convert.hpp"

#include <mjpegcl/opencl.h>
#include <mjpegcl/opencl.hpp>

using namespace mjpegcl;
using namespace mjpegcl::c_api;

mjpegcl_result mjpegcl_context_adopt(cl_context context, cl_device_id device,
                                     mjpegcl_context** adopted) {
  return guarded([&] {
    mjpegcl_context*& target = cleared(adopted, "adopted");
    target = new mjpegcl_context{opencl::adopt(context, device)};
  });
}

void mjpegcl_context_destroy(mjpegcl_context* adopted) {
  delete adopted;
}

mjpegcl_result mjpegcl_decoder_get_context(const mjpegcl_decoder* decoder, cl_context* context,
                                           cl_device_id* device) {
  return guarded([&] {
    cl_context& its_context = cleared(context, "context");
    cl_device_id& its_device = cleared(device, "device");
    its_context = opencl::context(required(decoder, "decoder").decoder);
    its_device = opencl::device(decoder->decoder);
    if (its_context == nullptr) refuse_for_lack_of_device();
  });
}

mjpegcl_result mjpegcl_frame_get_device_plane(const mjpegcl_frame* frame, size_t index,
                                              cl_command_queue queue, mjpegcl_device_plane* plane) {
  return guarded([&] {
    const opencl::DevicePlane found = opencl::plane(frame_of(frame), index, queue);
    required(plane, "plane") = {found.buffer, found.offset, found.pitch};
  });
}

mjpegcl_result mjpegcl_frame_create_plane_buffer(const mjpegcl_frame* frame, size_t index,
                                                 cl_command_queue queue, cl_mem* buffer) {
  return guarded([&] {
    cl_mem& target = cleared(buffer, "buffer");
    target = opencl::create_plane_buffer(frame_of(frame), index, queue);
  });
}

mjpegcl_result mjpegcl_frame_download(const mjpegcl_frame* frame, const mjpegcl_frame** on_host) {
  return guarded([&] {
    const mjpegcl_frame*& target = cleared(on_host, "on_host");
    target = new FrameHandle{opencl::download(frame_of(frame))};
  });
}

mjpegcl_result mjpegcl_device_destination(const mjpegcl_device_plane* planes, size_t count,
                                          const cl_event* after, size_t after_count,
                                          mjpegcl_destination** destination) {
  return guarded([&] {
    mjpegcl_destination*& target = cleared(destination, "destination");
    std::vector<opencl::DevicePlane> areas;
    for (const mjpegcl_device_plane& plane : required_array(planes, count, "planes")) {
      areas.push_back({plane.buffer, plane.offset, plane.pitch});
    }
    target = new mjpegcl_destination{
        opencl::device_destination(areas, required_array(after, after_count, "after"))};
  });
}
