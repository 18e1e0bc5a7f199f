// The C API's handles, freed when a test leaves.
#pragma once

#include "support/frames.hpp"

#include <mjpegcl/mjpegcl.h>

#include <gmock/gmock.h>

#include <atomic>

namespace mjpegcl::test {

using testing::HasSubstr;

template <typename Handle, auto destroy>
using Owned = std::unique_ptr<Handle, std::integral_constant<decltype(destroy), destroy>>;
using CDecoder = Owned<mjpegcl_decoder, mjpegcl_decoder_destroy>;
using CFrame = Owned<const mjpegcl_frame, mjpegcl_frame_free>;

template <typename Struct>
Struct sized() {
  Struct value{};
  value.struct_size = sizeof value;
  return value;
}

inline CDecoder create(const mjpegcl_options& options = sized<mjpegcl_options>()) {
  mjpegcl_decoder* decoder = nullptr;
  EXPECT_EQ(mjpegcl_decoder_create(&options, &decoder), MJPEGCL_OK) << mjpegcl_last_error();
  return CDecoder{decoder};
}

inline void count_release(void* counter) {
  ++*static_cast<std::atomic<int>*>(counter);
}

inline mjpegcl_packet c_packet(const Buffer& jpeg, std::atomic<int>* releases = nullptr) {
  auto packet = sized<mjpegcl_packet>();
  packet.data = jpeg.data();
  packet.size = jpeg.size();
  packet.release = releases != nullptr ? count_release : nullptr;
  packet.owner = releases;
  return packet;
}

inline CFrame receive(const CDecoder& decoder) {
  const mjpegcl_frame* frame = nullptr;
  EXPECT_EQ(mjpegcl_decoder_receive(decoder.get(), &frame), MJPEGCL_OK) << mjpegcl_last_error();
  return CFrame{frame};
}

inline CFrame decode(const CDecoder& decoder, const mjpegcl_packet& packet) {
  const mjpegcl_frame* frame = nullptr;
  EXPECT_EQ(mjpegcl_decoder_decode(decoder.get(), &packet, 1, &frame), MJPEGCL_OK)
      << mjpegcl_last_error();
  return CFrame{frame};
}

/// The pixels of a frame in host memory.
inline Frame view_of(const mjpegcl_frame& frame) {
  Frame view{.reason = frame.reason,
             .width = frame.width,
             .height = frame.height,
             .plane_count = frame.plane_count};
  std::ranges::transform(frame.planes, view.planes.begin(), [](const mjpegcl_plane& plane) {
    return Plane{.data = plane.data,
                 .pitch = plane.pitch,
                 .row_bytes = plane.row_bytes,
                 .height = plane.height};
  });
  return view;
}

/// Whether a frame in host memory has the pixels that libjpeg-turbo makes of `jpeg`.
inline testing::AssertionResult is_exact(const CFrame& frame, const Buffer& jpeg,
                                         const Options& options = {}) {
  if (!frame) return testing::AssertionFailure() << "there is no frame";
  return same_pixels(view_of(*frame), reference_frame({.data = jpeg}, options));
}

} // namespace mjpegcl::test
