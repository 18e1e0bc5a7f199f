// The handles of the C API, and its structs to and from the C++ types.
#pragma once

#include "c_api/boundary.hpp"

#include <mjpegcl/decoder.hpp>

struct mjpegcl_decoder {
  mjpegcl::Decoder decoder;
};

struct mjpegcl_context {
  std::shared_ptr<const mjpegcl::AdoptedContext> context;
};

struct mjpegcl_destination {
  std::shared_ptr<const mjpegcl::Destination> destination;
};

namespace mjpegcl::c_api {

/// What a `const mjpegcl_frame*` points to.
struct FrameHandle : mjpegcl_frame {
  explicit FrameHandle(Frame&& decoded);
  FrameHandle(const FrameHandle&) = delete; // `reason` points into `frame`.

  Frame frame;
};

inline const Frame& frame_of(const mjpegcl_frame* frame) {
  return static_cast<const FrameHandle&>(required(frame, "frame")).frame;
}

/// The owner of a C caller's memory. It is armed only once the call cannot fail any more, since
/// after a failure the memory is still the caller's.
class Releaser {
public:
  Releaser() = default;
  Releaser(const Releaser&) = delete;
  ~Releaser() {
    if (release_ != nullptr) release_(owner_);
  }

  void arm(mjpegcl_release release, void* owner) {
    release_ = release;
    owner_ = owner;
  }

private:
  mjpegcl_release release_ = nullptr;
  void* owner_ = nullptr;
};

constexpr mjpegcl_range to_c(Range range) {
  return range == Range::full ? MJPEGCL_RANGE_FULL : MJPEGCL_RANGE_LIMITED;
}

inline std::chrono::nanoseconds timeout_from_c(std::int32_t milliseconds) {
  if (milliseconds < 0) return std::chrono::nanoseconds::max();
  return std::chrono::milliseconds{milliseconds};
}

Orientation orientation_from_c(mjpegcl_orientation orientation);
/// The packet has no owner yet.
Packet from_c(const mjpegcl_packet& packet);
/// Null gives the defaults.
Options options_from_c(const mjpegcl_options* given);

// Exported for the input library.
MJPEGCL_API Output output_from_c(const mjpegcl_output& output);
MJPEGCL_API Limits limits_from_c(const mjpegcl_options* given);
/// Gives the caller the packet that `take` returns, or returns `result` if there is none.
MJPEGCL_API mjpegcl_result hand_out_or(mjpegcl_result result,
                                       const std::function<std::optional<Packet>()>& take,
                                       mjpegcl_packet* target);
/// Gives the caller the frame, or returns `result` if there is none.
MJPEGCL_API mjpegcl_result hand_out_or(mjpegcl_result result, std::optional<Frame>&& frame,
                                       const mjpegcl_frame*& target);

} // namespace mjpegcl::c_api
