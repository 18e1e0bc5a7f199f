#include "opencl/cuda_memory.hpp"

#include "jpeg/header.hpp"

namespace mjpegcl::opencl {
namespace {

constexpr std::size_t block_alignment = 256; ///< As cudaMalloc() has it.
constexpr std::size_t least_segment_bytes = std::size_t{16} << 20;
/// Empty segments beyond this many bytes are freed. It is enough for a few batches of tensors.
constexpr std::size_t idle_limit = std::size_t{512} << 20;
/// An app can queue work far faster than its GPU runs it. Past this, allocate() waits for the GPU.
constexpr std::size_t being_read_limit = std::size_t{1} << 30;

std::size_t aligned(std::size_t size) {
  return jpeg::round_up(size, block_alignment);
}

} // namespace

std::uint8_t* CudaHeap::Block::lend(cuda::Context context) const {
  return segment->buffer.lend(readers, context) + offset;
}

CudaHeap::Segment::Segment(const Device& device, std::shared_ptr<const cuda::Gpu> gpu,
                           std::size_t least_size)
    : buffer{device, std::move(gpu), least_size}, gaps{{0, size()}} {}

std::optional<std::size_t> CudaHeap::Segment::take(std::size_t wanted) {
  const auto gap = std::ranges::find_if(gaps, [&](const auto& at) { return at.second >= wanted; });
  if (gap == gaps.end()) return std::nullopt;
  const auto [offset, room] = *gap;
  if (room > wanted) gaps.emplace(offset + wanted, room - wanted);
  gaps.erase(gap);
  return offset;
}

void CudaHeap::Segment::give_back(std::size_t offset, std::size_t freed) {
  const auto join_next = [&](auto gap) {
    const auto next = gaps.find(gap->first + gap->second);
    if (next == gaps.end()) return;
    gap->second += next->second;
    gaps.erase(next);
  };
  const auto gap = gaps.emplace(offset, freed).first;
  join_next(gap);
  if (gap != gaps.begin()) join_next(std::prev(gap));
}

CudaHeap::CudaHeap(Device device, std::shared_ptr<const cuda::Gpu> gpu)
    : device_{std::move(device)}, gpu_{std::move(gpu)} {}

std::shared_ptr<const CudaHeap::Block> CudaHeap::allocate(std::size_t size) {
  // The block lives in a list of its own, so that it can join `being_read_` without an allocation.
  struct Owner {
    ~Owner() {
      if (heap->origin_.is_inherited()) {
        // A child of fork() must not call the driver, so it leaks the block and the heap.
        std::ignore = new (std::nothrow) std::pair{std::move(heap), std::move(block)};
      } else if (block.front().segment != nullptr) {
        heap->give_back(block);
      }
    }

    std::shared_ptr<CudaHeap> heap;
    std::list<Block> block = std::list<Block>(1);
  };
  const auto owner = std::make_shared<Owner>();
  owner->heap = shared_from_this();
  Block& block = owner->block.front();

  const std::scoped_lock lock{mutex_};
  collect(being_read_limit);
  if (!place(block, size)) {
    const auto grow = [&] {
      segments_.emplace_back(device_, gpu_, std::max(size, least_segment_bytes));
    };
    try {
      grow();
    } catch (const std::exception&) {
      collect(0);
      trim(0);
      grow();
    }
    place(block, size);
  }
  return {owner, &block};
}

bool CudaHeap::place(Block& block, std::size_t size) {
  for (Segment& segment : segments_) {
    // A small block in a large segment could keep all of that from being freed.
    if (segment.size() / 2 > std::max(size, least_segment_bytes)) continue;
    if (const std::optional<std::size_t> offset = segment.take(aligned(size))) {
      block.segment = &segment;
      block.external = &segment.buffer.external;
      block.offset = *offset;
      block.size = size;
      return true;
    }
  }
  return false;
}

void CudaHeap::give_back(std::list<Block>& block) noexcept {
  block.front().readers.are_busy(); // This marks the work that may still read it.
  const std::scoped_lock lock{mutex_};
  bytes_being_read_ += block.front().size;
  being_read_.splice(being_read_.end(), block);
  collect(SIZE_MAX);
}

/// Takes back the blocks that have been read, and waits while over `most_unread_bytes` are left.
void CudaHeap::collect(std::size_t most_unread_bytes) {
  bool has_emptied_a_segment = false;
  while (!being_read_.empty()) {
    Block& oldest = being_read_.front();
    if (bytes_being_read_ > most_unread_bytes) oldest.readers.wait();
    if (oldest.readers.are_busy()) break;
    oldest.segment->give_back(oldest.offset, aligned(oldest.size));
    if (oldest.segment->is_empty()) {
      // It moves to the front, so that trim() frees those of sizes that are no longer asked for.
      const auto is_it = [&](const Segment& segment) { return &segment == oldest.segment; };
      segments_.splice(segments_.begin(), segments_, std::ranges::find_if(segments_, is_it));
      has_emptied_a_segment = true;
    }
    bytes_being_read_ -= oldest.size;
    being_read_.pop_front();
  }
  if (has_emptied_a_segment) trim(idle_limit);
}

/// Returns how many bytes it has freed.
std::size_t CudaHeap::trim(std::size_t most_idle_bytes) {
  std::size_t kept = 0;
  std::size_t freed = 0;
  segments_.remove_if([&](const Segment& segment) {
    if (!segment.is_empty()) return false;
    const bool stays = kept + segment.size() <= most_idle_bytes;
    (stays ? kept : freed) += segment.size();
    return !stays;
  });
  return freed;
}

std::size_t CudaHeap::free_idle() {
  const std::scoped_lock lock{mutex_};
  collect(SIZE_MAX);
  return trim(0);
}

} // namespace mjpegcl::opencl
