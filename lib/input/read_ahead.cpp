#include "input/read_ahead.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include <sys/mman.h>

namespace mjpegcl::input {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
constexpr std::size_t block_bytes = 4 * huge_page_bytes;
/// One packet keeps a whole block. Past this many, packets are copied out of their blocks, so that
/// an app that keeps one frame in a hundred does not keep the whole file.
constexpr std::size_t most_shared_blocks = 64;

std::size_t most_threads() {
  static const std::size_t count = std::clamp(std::thread::hardware_concurrency() / 2, 2U, 8U);
  return count;
}

} // namespace

class ReadAhead::Pool : public std::enable_shared_from_this<Pool> {
public:
  Pool() { spare_.reserve(most_spare); } // So that giving back cannot fail.

  std::shared_ptr<std::uint8_t[]> take(std::size_t size) {
    if (size < block_bytes) return std::make_unique_for_overwrite<std::uint8_t[]>(size);
    return {lend().release(),
            [pool = shared_from_this()](std::uint8_t* memory) { pool->give_back(Memory{memory}); }};
  }

  bool is_crowded() {
    const std::lock_guard lock{mutex_};
    return lent_ > most_shared_blocks;
  }

private:
  struct Free {
    void operator()(std::uint8_t* memory) const { std::free(memory); }
  };
  using Memory = std::unique_ptr<std::uint8_t, Free>;

  static constexpr std::size_t most_spare = 2 * most_shared_blocks;

  Memory lend() {
    const std::lock_guard lock{mutex_};
    if (spare_.empty()) {
      Memory fresh{static_cast<std::uint8_t*>(std::aligned_alloc(huge_page_bytes, block_bytes))};
      if (!fresh) throw std::bad_alloc{};
      madvise(fresh.get(), block_bytes, MADV_HUGEPAGE); // Only a wish: 4 page faults for 2,048.
      spare_.push_back(std::move(fresh));
    }
    Memory memory = std::move(spare_.back());
    spare_.pop_back();
    ++lent_;
    return memory;
  }

  void give_back(Memory memory) {
    const std::lock_guard lock{mutex_};
    --lent_;
    if (spare_.size() < most_spare) spare_.push_back(std::move(memory));
  }

  std::mutex mutex_;
  std::vector<Memory> spare_;
  std::size_t lent_ = 0;
};

ReadAhead::ReadAhead(const FileStream& file, std::uint64_t size)
    : file_{file}, size_{size}, pool_{std::make_shared<Pool>()} {}

void ReadAhead::request(std::launch policy) {
  const std::size_t size = std::min<std::uint64_t>(block_bytes, size_ - requested_);
  pending_.push_back(std::async(policy, [this, offset = requested_, size] {
    const auto memory = pool_->take(size);
    const Bytes data{memory.get(), file_.read_at(offset, {memory.get(), size})};
    return Block{memory, {data, pool_->is_crowded() ? nullptr : memory}, data.size()};
  }));
  requested_ += size;
}

std::optional<ReadAhead::Block> ReadAhead::next() {
  if (delivered_ >= size_) return {};
  // The depth grows from nothing, so a short file or a look at the first frame starts no thread.
  if (pending_.empty()) request(std::launch::deferred);
  while (pending_.size() <= depth_ && requested_ < size_) request(std::launch::async);
  depth_ = std::min(depth_ + 1, most_threads());

  auto oldest = std::move(pending_.front());
  pending_.pop_front();
  // If this block fails or comes up short, as in a file that shrank, those after it do not fit on.
  const std::uint64_t offset = std::exchange(delivered_, size_);
  Block block = oldest.get();
  if (block.size == block_bytes) delivered_ = offset + block.size;
  return block;
}

} // namespace mjpegcl::input
