#pragma once

#include <mjpegcl/frame.hpp>

namespace mjpegcl {

/// Whatever a frame's pixels live in. Each route derives its own.
class Storage {
public:
  Storage() = default;
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  virtual ~Storage() = default;
};

namespace picture {

/// Gives a planned frame planes in plain host memory: in `reuse` if that came from here, is large
/// enough and has no other owner, and else in new memory that replaces it.
void allocate_on_heap(Frame& frame, std::shared_ptr<Storage>& reuse);

/// A plane of a frame in host memory that has not been handed out yet.
inline std::uint8_t* writable_row(const Plane& plane, int y) {
  return const_cast<std::uint8_t*>(plane.row(y).data());
}

} // namespace picture
} // namespace mjpegcl
