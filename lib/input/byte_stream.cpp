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
  if (peeked_.empty()) return read_some(buffer);
  const std::size_t count = std::min(buffer.size(), peeked_.size());
  std::copy_n(peeked_.begin(), count, buffer.begin());
  peeked_.erase(peeked_.begin(), peeked_.begin() + static_cast<std::ptrdiff_t>(count));
  return count;
}

void ByteStream::seek(std::uint64_t offset) {
  peeked_.clear();
  move_to(offset);
}

} // namespace mjpegcl::input
