#include <mjpegcl/error.hpp>
#include <mjpegcl/splitter.hpp>

#include "jpeg/frame_finder.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace mjpegcl {

class Splitter::State {
public:
  explicit State(const Limits& limits) : finder_{limits.max_packet_bytes} {}

  void push(Bytes data, std::size_t overlap, const std::shared_ptr<const void>& owner,
            const std::vector<bool>* marked_pages) {
    if (overlap > data.size() || overlap > pushed_) {
      throw Error{ErrorCode::invalid_argument, "a piece overlaps more bytes than there are"};
    }
    const std::uint64_t offset = pushed_ - overlap;
    pushed_ = offset + data.size();
    // A frame that began before this piece is completed in the carry buffer. The piece is appended
    // to that in steps, so that few of the bytes after the frame's end are copied.
    if (finder_.needed_from() < offset) carry_leftover();
    for (Bytes rest = data.subspan(overlap); finder_.needed_from() < offset;) {
      if (rest.empty()) return;
      const std::size_t step = std::min(rest.size(), std::max(least_step, carry_->size() / 8));
      carry(finder_.needed_from() - carry_offset_, rest.first(step));
      rest = rest.subspan(step);
      split_carry(false);
    }
    split({.bytes = data, .offset = offset, .marked_pages = marked_pages}, owner);
    leftover_ = {data.subspan(finder_.needed_from() - offset), owner};
    if (!owner) carry_leftover();
  }

  void finish() {
    carry_leftover();
    carry(finder_.needed_from() - carry_offset_, {});
    split_carry(true);
  }

  std::optional<Packet> next() {
    if (ready_.empty()) return {};
    Packet packet = std::move(ready_.front());
    ready_.pop_front();
    return packet;
  }

private:
  using Buffer = std::vector<std::uint8_t>;

  /// The bytes at the end of the latest piece that the finder still needs. They are copied to the
  /// carry buffer only if the next piece's overlap does not repeat them.
  struct Leftover {
    Bytes bytes;
    std::shared_ptr<const void> owner;
  };

  static constexpr std::size_t least_step = 4096;
  // A new carry buffer reserves a little more than the latest frame's size, up to this bound.
  static constexpr std::size_t most_reserved = std::size_t{16} << 20;

  static Packet packet_of(const jpeg::Extent& extent, const jpeg::StreamView& view,
                          const std::shared_ptr<const void>& owner) {
    if (extent.lost_frames != 0)
      return {.loss = Loss{"the stream is damaged there, and the headers are gone",
                           extent.lost_frames}};
    const Bytes data = view.bytes.subspan(extent.offset - view.offset, extent.size);
    return owner ? Packet{.data = data, .owner = owner} : Packet::from({data.begin(), data.end()});
  }

  /// Returns true if it found a packet.
  bool split(const jpeg::StreamView& view, const std::shared_ptr<const void>& owner) {
    const std::int64_t count_before = count_;
    while (const auto extent = finder_.next(view)) {
      Packet& packet = ready_.emplace_back(packet_of(*extent, view, owner));
      packet.timestamp = count_;
      count_ += std::max<std::int64_t>(static_cast<std::int64_t>(extent->lost_frames), 1);
      packet.tag = extent->offset;
      latest_size_ = extent->size;
    }
    return count_ != count_before;
  }

  void split_carry(bool is_last) {
    carry_is_shared_ =
        split({.bytes = *carry_, .offset = carry_offset_, .is_last = is_last}, carry_);
  }

  void carry_leftover() {
    if (const auto leftover = std::exchange(leftover_, std::nullopt))
      carry(carry_->size(), leftover->bytes);
  }

  /// Drops the first `done` bytes of the carry, and appends `more`.
  void carry(std::size_t done, Bytes more) {
    const auto needed = carry_->begin() + static_cast<std::ptrdiff_t>(done);
    if (std::exchange(carry_is_shared_, false)) {
      auto fresh = std::make_shared<Buffer>();
      fresh->reserve(std::min(latest_size_ + latest_size_ / 4 + least_step, most_reserved));
      fresh->assign(needed, carry_->end());
      carry_ = std::move(fresh);
    } else {
      carry_->erase(carry_->begin(), needed);
    }
    carry_offset_ = finder_.needed_from();
    carry_->insert(carry_->end(), more.begin(), more.end());
  }

  jpeg::FrameFinder finder_;
  std::uint64_t pushed_ = 0;
  std::optional<Leftover> leftover_; ///< While this is set, the carry buffer is out of date.
  // The carry buffer holds a copy of a frame that spans more than one piece.
  std::shared_ptr<Buffer> carry_ = std::make_shared<Buffer>();
  std::uint64_t carry_offset_ = 0;
  bool carry_is_shared_ = false; ///< Packets point into the carry buffer, so it must not change.
  std::deque<Packet> ready_;
  std::int64_t count_ = 0;
  std::size_t latest_size_ = 0;
};

Splitter::Piece::Piece(Bytes data, std::shared_ptr<const void> owner, std::size_t overlap)
    : data_{data}, owner_{std::move(owner)}, overlap_{overlap} {
  jpeg::mark_pages(data, 0, marked_pages_);
}

void Splitter::Piece::grow(std::size_t bytes) {
  const std::size_t searched = data_.size();
  data_ = {data_.data(), searched + bytes};
  jpeg::mark_pages(data_, searched, marked_pages_);
}

Splitter::Splitter(const Limits& limits) : state_{std::make_unique<State>(limits)} {}
Splitter::Splitter(Splitter&&) noexcept = default;
Splitter& Splitter::operator=(Splitter&&) noexcept = default;
Splitter::~Splitter() = default;

void Splitter::push(Bytes data) {
  state_->push(data, 0, nullptr, nullptr);
}

void Splitter::push(const Piece& piece) {
  state_->push(piece.data_, piece.overlap_, piece.owner_, &piece.marked_pages_);
}

void Splitter::finish() {
  state_->finish();
}

std::optional<Packet> Splitter::next() {
  return state_->next();
}

} // namespace mjpegcl
