#include "picture/storage.hpp"

#include "jpeg/header.hpp"

namespace mjpegcl::picture {
namespace {

struct HeapStorage : Storage {
  struct alignas(plane_alignment) Line {
    std::array<std::uint8_t, plane_alignment> bytes;
  };

  explicit HeapStorage(std::size_t capacity)
      : size{capacity}, lines{std::make_unique_for_overwrite<Line[]>(size / sizeof(Line) + 1)} {}

  std::size_t size;
  std::unique_ptr<Line[]> lines;
};

} // namespace

std::size_t lay_out_planes(std::span<Plane> planes, std::size_t offset, std::size_t alignment) {
  for (Plane& plane : planes) {
    plane.pitch = jpeg::round_up(plane.row_bytes, 16); // The kernels store 16 bytes at a time.
    plane.offset = jpeg::round_up(offset, alignment);
    offset = plane.offset + plane.pitch * plane.height;
  }
  return offset;
}

void allocate_on_heap(Frame& output, std::shared_ptr<Storage>& reuse) {
  const std::size_t size = lay_out_planes(planes_of(output), 0, plane_alignment);
  if (reuse.use_count() != 1 || static_cast<HeapStorage&>(*reuse).size < size) {
    reuse.reset();
    reuse = std::make_shared<HeapStorage>(size);
  }
  output.memory = Memory::host;
  output.storage = reuse;
  const auto* base = reinterpret_cast<std::uint8_t*>(static_cast<HeapStorage&>(*reuse).lines.get());
  for (Plane& plane : planes_of(output)) plane.data = base + plane.offset;
}

} // namespace mjpegcl::picture
