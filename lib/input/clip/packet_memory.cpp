#include "input/clip/frame_index.hpp"

#include <algorithm>
#include <bit>

namespace mjpegcl::input {
namespace {

// Enough for a batch of 256 frames of 1080p, with room for their sizes to vary.
constexpr std::size_t most_spare_bytes = std::size_t{256} << 20;
constexpr std::size_t most_spare_blocks = 1024;

} // namespace

PacketMemory::PacketMemory() {
  // With this reserved, give_back() never allocates, and so cannot fail.
  spare_.reserve(most_spare_blocks);
}

PacketMemory::Block PacketMemory::take(std::size_t size) {
  const std::size_t rounded = std::bit_ceil(size); // Pages that are never written cost nothing.
  {
    const std::scoped_lock lock{mutex_};
    const auto found = std::find_if(spare_.rbegin(), spare_.rend(),
                                    [&](const Block& block) { return block.size == rounded; });
    if (found != spare_.rend()) {
      std::swap(*found, spare_.back());
      Block block = std::move(spare_.back());
      spare_.pop_back();
      spare_bytes_ -= block.size;
      return block;
    }
  }
  return {std::make_unique_for_overwrite<std::uint8_t[]>(rounded), rounded};
}

void PacketMemory::give_back(Block block) noexcept {
  const std::scoped_lock lock{mutex_};
  if (spare_.size() == most_spare_blocks || spare_bytes_ + block.size > most_spare_bytes) return;
  spare_bytes_ += block.size;
  spare_.push_back(std::move(block));
}

void PacketMemory::read(const FileStream& file, std::uint64_t offset, std::size_t size,
                        Packet& packet) {
  struct Loan {
    ~Loan() { memory->give_back(std::move(block)); }

    std::shared_ptr<PacketMemory> memory;
    Block block;
  };
  const std::shared_ptr<const Loan> loan{new Loan{shared_from_this(), take(size)}};
  std::uint8_t* bytes = loan->block.bytes.get();
  packet.data = {bytes, file.read_at(offset, {bytes, size})};
  packet.owner = loan;
}

} // namespace mjpegcl::input
