#include "picture/storage.hpp"

#include "jpeg/header.hpp"
#include "memory/host_memory.hpp"

namespace mjpegcl::picture {
namespace {

struct HeapStorage : Storage {
  explicit HeapStorage(std::size_t capacity)
      : size{capacity}, bytes{memory::allocate_on_host(size)} {}

  std::size_t size;
  std::shared_ptr<std::uint8_t[]> bytes;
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
  const std::uint8_t* base = static_cast<HeapStorage&>(*reuse).bytes.get();
  for (Plane& plane : planes_of(output)) plane.data = base + plane.offset;
}

} // namespace mjpegcl::picture
