// The splitter, for C.
#include "c_api/convert.hpp"

#include <mjpegcl/splitter.hpp>

using namespace mjpegcl;
using namespace mjpegcl::c_api;

struct mjpegcl_splitter {
  Splitter splitter;
};

mjpegcl_result mjpegcl_splitter_create(const mjpegcl_options* options,
                                       mjpegcl_splitter** splitter) {
  return guarded([&] {
    mjpegcl_splitter*& target = cleared(splitter, "splitter");
    target = new mjpegcl_splitter{Splitter{limits_from_c(options)}};
  });
}

void mjpegcl_splitter_destroy(mjpegcl_splitter* splitter) {
  delete splitter;
}

mjpegcl_result mjpegcl_splitter_push(mjpegcl_splitter* splitter, const uint8_t* data, size_t size) {
  return guarded(
      [&] { required(splitter, "splitter").splitter.push(required_array(data, size, "data")); });
}

mjpegcl_result mjpegcl_splitter_finish(mjpegcl_splitter* splitter) {
  return guarded([&] { required(splitter, "splitter").splitter.finish(); });
}

mjpegcl_result mjpegcl_splitter_next(mjpegcl_splitter* splitter, mjpegcl_packet* packet) {
  return guarded([&] {
    Splitter& source = required(splitter, "splitter").splitter;
    return hand_out_or(
        MJPEGCL_AGAIN, [&] { return source.next(); }, packet);
  });
}
