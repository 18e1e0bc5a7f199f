#include "input/container/index_tracker.hpp"

namespace mjpegcl::input {

const IndexEntry* IndexTracker::find(std::uint64_t offset) const {
  // An edited movie's frames may lie in any order, so the next few entries are tried one by one.
  constexpr std::size_t nearby = 32;
  const auto near = ahead_.first(std::min(ahead_.size(), nearby));
  auto found = std::ranges::find(near, offset, &IndexEntry::offset);
  if (found == near.end())
    found = std::ranges::lower_bound(ahead_, offset, {}, &IndexEntry::offset);
  return found != ahead_.end() && found->offset == offset ? &*found : nullptr;
}

std::span<const IndexEntry> IndexTracker::skipped(const IndexEntry* entry) const {
  const auto passed = ahead_.first(entry != nullptr ? entry - ahead_.data() : ahead_.size());
  return passed.subspan(std::min<std::uint64_t>(unlisted_, passed.size()));
}

void IndexTracker::pass(const IndexEntry& entry) {
  ahead_ = ahead_.subspan(&entry - ahead_.data() + 1);
  unlisted_ = 0;
}

} // namespace mjpegcl::input
