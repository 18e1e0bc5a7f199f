#include "input/byte_stream.hpp"

#include <algorithm>

namespace mjpegcl::input {

Bytes ByteStream::peek(std::size_t count) {
  while (peeked_.size() < count) {
    std::vector<std::uint8_t> more(count - peeked_.size());
    more.resize(read_some(more));
    if (more.empty()) break;
    peeked_.insert(peeked_.end(), more.begin(), more.end());
  }
  return peeked_;
}

std::size_t ByteStream::read(std::span<std::uint8_t> buffer) {
  std::size_t count = std::min(buffer.size(), peeked_.size());
  if (count == 0) {
    count = read_some(buffer);
  } else {
    std::copy_n(peeked_.begin(), count, buffer.begin());
    peeked_.erase(peeked_.begin(), peeked_.begin() + static_cast<std::ptrdiff_t>(count));
  }
  position_ += count;
  if (remembers_) remember(buffer.first(count));
  return count;
}

void ByteStream::seek(std::uint64_t offset) {
  peeked_.clear();
  history_.clear();
  position_ = offset;
  move_to(offset);
}

std::vector<std::uint8_t> ByteStream::reread(std::uint64_t offset, std::size_t count) {
  const std::uint64_t oldest = position_ - history_.size();
  if (offset >= oldest && offset + count <= position_) {
    const Bytes remembered = Bytes{history_}.subspan(offset - oldest, count);
    return {remembered.begin(), remembered.end()};
  }
  if (!size()) return {};

  std::vector<std::uint8_t> bytes(count);
  std::size_t filled = 0;
  move_to(offset);
  while (filled < count) {
    const std::size_t more = read_some(std::span{bytes}.subspan(filled));
    if (more == 0) break;
    filled += more;
  }
  move_to(position_ + peeked_.size());
  bytes.resize(filled);
  return bytes;
}

void ByteStream::forget_before(std::uint64_t offset) {
  const std::uint64_t wanted = position_ - std::min(offset, position_);
  // Old bytes are erased only once they are half of the history. That keeps the cost of moving the
  // rest linear.
  if (wanted < history_.size() / 2)
    history_.erase(history_.begin(), history_.end() - static_cast<std::ptrdiff_t>(wanted));
}

void ByteStream::remember_nothing() {
  remembers_ = false;
  history_ = std::vector<std::uint8_t>{};
}

void ByteStream::remember(Bytes bytes) {
  history_.insert(history_.end(), bytes.begin(), bytes.end());
  if (history_.size() > 2 * longest_history) forget_before(position_ - longest_history);
}

} // namespace mjpegcl::input
