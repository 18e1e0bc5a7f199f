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

/// Planes begin on whole cache lines of any device. libjpeg-turbo is faster on aligned rows too.
inline constexpr std::size_t plane_alignment = 128;

/// Gives the planes pitches and offsets for a buffer of ours from `offset` on. Returns their end.
std::size_t lay_out_planes(std::span<Plane> planes, std::size_t offset, std::size_t alignment);

inline std::span<Plane> planes_of(Frame& output) {
  return std::span{output.planes}.first(output.plane_count);
}

/// Gives a planned output planes in plain host memory: in `reuse` if that came from here, is large
/// enough and has no other owner, and else in new memory that replaces it.
void allocate_on_heap(Frame& output, std::shared_ptr<Storage>& reuse);

/// A plane of a frame in host memory that has not been handed out yet.
inline std::uint8_t* writable_row(const Plane& plane, int y) {
  return const_cast<std::uint8_t*>(plane.row(y).data());
}

/// The size of an output's pixels, without any padding.
inline std::size_t pixel_bytes(const Frame& output) {
  std::size_t bytes = 0;
  for (const Plane& plane : output.planes) bytes += plane.row_bytes * plane.height;
  return bytes;
}

} // namespace picture
} // namespace mjpegcl
