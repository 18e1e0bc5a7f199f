#include "picture/storage.hpp"

#include "picture/geometry.hpp"

namespace mjpegcl::picture {
namespace {

/// libjpeg-turbo streams to rows that are aligned, and takes longer over others.
constexpr std::size_t alignment = 64;

struct HeapStorage : Storage {
  struct alignas(alignment) Line {
    std::array<std::uint8_t, alignment> bytes;
  };

  explicit HeapStorage(std::size_t capacity)
      : size{capacity}, lines{std::make_unique_for_overwrite<Line[]>(size / alignment + 1)} {}

  std::size_t size;
  std::unique_ptr<Line[]> lines;
};

} // namespace

void allocate_on_heap(Frame& frame, std::shared_ptr<Storage>& reuse) {
  const std::size_t size = lay_out_planes(frame, 0, alignment);
  if (reuse.use_count() != 1 || static_cast<HeapStorage&>(*reuse).size < size) {
    reuse.reset();
    reuse = std::make_shared<HeapStorage>(size);
  }
  frame.memory = Memory::host;
  frame.storage = reuse;
  const auto* base = reinterpret_cast<std::uint8_t*>(static_cast<HeapStorage&>(*reuse).lines.get());
  for (Plane& plane : std::span{frame.planes}.first(frame.plane_count)) {
    plane.data = base + plane.offset;
  }
}

} // namespace mjpegcl::picture
