#include "kernel_routes/stuffed_scans.hpp"

#include "jpeg/markers.hpp"
#include "jpeg/scan_bytes.hpp"

namespace mjpegcl::kernel_routes {
namespace {

/// A transfer of its own costs about as much as copying this many bytes, or as uploading them.
constexpr std::size_t bytes_worth_a_transfer = 32 << 10;

/// Some cameras pad a scan with 00 or FF, often to a fixed size. The host cuts that off, while the
/// device would upload it and look for blocks in it.
bool ends_in_padding(Bytes scan) {
  constexpr std::size_t eoi_bytes = 2;
  const auto is_padding = [](std::uint8_t byte) {
    return byte == 0 || byte == jpeg::marker::prefix;
  };
  return std::ranges::all_of(scan.first(scan.size() - eoi_bytes).last(3), is_padding);
}

/// Whether the slot's scan follows the other's so closely that one transfer can take both.
bool follows_closely(const Slot& slot, const std::uint8_t* buffer, const Slot* previous) {
  if (previous == nullptr || !previous->stuffed || previous->stuffed->buffer != buffer)
    return false;
  const Bytes before = previous->header().scan;
  const std::ptrdiff_t gap = slot.header().scan.data() - (before.data() + before.size());
  return gap >= 0 && static_cast<std::size_t>(gap) <= bytes_worth_a_transfer;
}

} // namespace

void allot_stuffed_scan(Slot& slot, Extents& extents, const Slot* previous,
                        const memory::PacketBuffers& buffers) {
  const Bytes scan = slot.header().scan;
  const std::uint8_t* buffer =
      scan.size() >= bytes_worth_a_transfer ? buffers.buffer_of(scan) : nullptr;
  if (buffer == nullptr || ends_in_padding(scan)) return;

  // Transfers are fastest if both ends have the same alignment.
  const bool follows = follows_closely(slot, buffer, previous);
  const std::size_t offset =
      follows ? previous->stuffed.value().offset + (scan.data() - previous->header().scan.data())
              : extents.stuffed_scans + (scan.data() - buffer) % jpeg::cache_line;
  slot.stuffed = {.buffer = buffer, .offset = offset, .follows_previous = follows};
  extents.stuffed_scans = jpeg::round_up(offset + scan.size(), jpeg::cache_line);
}

void upload_stuffed_scans(opencl::Queue& queue, std::span<const Slot> slots,
                          const cl::Buffer& scratch) {
  const auto follows = [](const Slot& slot) {
    return slot.stuffed && slot.stuffed->follows_previous;
  };
  for (auto first = slots.begin(); first != slots.end(); ++first) {
    const std::optional<StuffedScan>& stuffed = first->stuffed;
    if (!stuffed || stuffed->follows_previous) continue;
    const Bytes last = std::prev(std::find_if_not(first + 1, slots.end(), follows))->header().scan;
    queue.upload({first->header().scan.data(), last.data() + last.size()}, scratch,
                 stuffed->offset);
  }
}

} // namespace mjpegcl::kernel_routes
