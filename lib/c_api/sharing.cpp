// What sharing.h declares.
#include "c_api/convert.hpp"

#include <mjpegcl/sharing.h>
#include <mjpegcl/sharing.hpp>

using namespace mjpegcl;
using namespace mjpegcl::c_api;

struct mjpegcl_shared_memory {
  std::shared_ptr<const SharedMemory> memory;
};

mjpegcl_result mjpegcl_import_memory(const mjpegcl_decoder* decoder, int descriptor, size_t size,
                                     mjpegcl_shared_memory** memory) {
  return guarded([&] {
    mjpegcl_shared_memory*& target = cleared(memory, "memory");
    target = new mjpegcl_shared_memory{
        import_memory(required(decoder, "decoder").decoder, descriptor, size)};
  });
}

void mjpegcl_shared_memory_destroy(mjpegcl_shared_memory* memory) {
  delete memory;
}

mjpegcl_result mjpegcl_shared_destination(const mjpegcl_shared_memory* memory,
                                          const mjpegcl_shared_plane* planes, size_t count,
                                          mjpegcl_destination** destination) {
  return guarded([&] {
    mjpegcl_destination*& target = cleared(destination, "destination");
    std::vector<SharedPlane> areas;
    for (const mjpegcl_shared_plane& plane : required_array(planes, count, "planes")) {
      areas.push_back({plane.offset, plane.pitch});
    }
    target = new mjpegcl_destination{shared_destination(required(memory, "memory").memory, areas)};
  });
}

mjpegcl_result mjpegcl_frame_get_cuda_plane(const mjpegcl_frame* frame, size_t index,
                                            CUctx_st* context, uint8_t** data) {
  return guarded([&] {
    std::uint8_t*& target = cleared(data, "data");
    target = cuda::plane(frame_of(frame), index, context).data;
  });
}

mjpegcl_result mjpegcl_cuda_allocate(const mjpegcl_decoder* decoder, size_t size,
                                     mjpegcl_shared_memory** memory) {
  return guarded([&] {
    mjpegcl_shared_memory*& target = cleared(memory, "memory");
    target = new mjpegcl_shared_memory{cuda::allocate(required(decoder, "decoder").decoder, size)};
  });
}

mjpegcl_result mjpegcl_cuda_address(const mjpegcl_shared_memory* memory, CUctx_st* context,
                                    uint8_t** data) {
  return guarded([&] {
    std::uint8_t*& target = cleared(data, "data");
    target = cuda::address(*required(memory, "memory").memory, context);
  });
}

mjpegcl_result mjpegcl_cuda_device(const mjpegcl_decoder* decoder, int32_t* ordinal) {
  return guarded(
      [&] { required(ordinal, "ordinal") = cuda::device(required(decoder, "decoder").decoder); });
}
