#include "input/read_ahead.hpp"

#include "memory/host_memory.hpp"
#include "runtime/resources.hpp"

#include <algorithm>
#include <utility>

namespace mjpegcl::input {
namespace {

/// One packet keeps a whole block. Past this many, packets are copied out of their blocks, so that
/// an app that keeps one frame in a hundred does not keep the whole file.
constexpr std::size_t most_shared_blocks = 96;

std::size_t most_threads() {
  return std::clamp(runtime::usable_cores() / 2, 2, 12);
}

} // namespace

class ReadAhead::Pool : public std::enable_shared_from_this<Pool> {
public:
  using Memory = std::shared_ptr<std::uint8_t[]>;

  explicit Pool(std::function<Memory(std::size_t)> allocate) : allocate_{std::move(allocate)} {
    spare_.reserve(most_spare); // So that giving back cannot fail.
  }

  /// If `size` is less than a block, the memory will not be needed again.
  Memory take(std::size_t size) {
    if (size < block_bytes) return memory::allocate_on_host(size);
    Memory memory = take_spare();
    if (!memory)
      memory = allocate_ ? allocate_(block_bytes) : memory::allocate_on_host(block_bytes);
    ++lent_;
    return {memory.get(), [pool = shared_from_this(), memory](const std::uint8_t* /*bytes*/) {
              pool->give_back(memory);
            }};
  }

  [[nodiscard]] bool is_crowded() const { return lent_ > most_shared_blocks; }

private:
  static constexpr std::size_t most_spare = 2 * most_shared_blocks;

  Memory take_spare() {
    const std::lock_guard lock{mutex_};
    if (spare_.empty()) return {};
    Memory memory = std::move(spare_.back());
    spare_.pop_back();
    return memory;
  }

  void give_back(const Memory& memory) {
    --lent_;
    const std::lock_guard lock{mutex_};
    if (spare_.size() < most_spare) spare_.push_back(memory);
  }

  std::function<Memory(std::size_t)> allocate_;
  std::mutex mutex_;
  std::vector<Memory> spare_;
  std::atomic<std::size_t> lent_ = 0;
};

ReadAhead::ReadAhead(const FileStream& file, std::uint64_t offset, Search search,
                     const ReaderOptions& options)
    : file_{file}, search_{search}, begin_{offset}, end_{file.size().value_or(0)},
      requested_{offset}, delivered_{offset}, pool_{std::make_shared<Pool>(options.allocate)} {}

std::packaged_task<ReadAhead::Block()> ReadAhead::next_task() {
  const std::size_t overlap = requested_ == begin_ ? 0 : overlap_bytes;
  const std::uint64_t offset = requested_ - overlap;
  const std::size_t size = std::min<std::uint64_t>(block_bytes, end_ - offset);
  requested_ = offset + size;
  return std::packaged_task<Block()>{[=, this] { return read_block(offset, size, overlap); }};
}

ReadAhead::Block ReadAhead::read_block(std::uint64_t offset, std::size_t size,
                                       std::size_t overlap) const {
  const auto memory = pool_->take(size);
  Block block{offset, {memory.get(), 0}, overlap, memory, !pool_->is_crowded()};
  if (search_ == Search::markers) {
    block.piece.emplace(block.bytes, block.may_share ? block.memory : nullptr, overlap);
  }
  constexpr std::size_t step = 256 << 10; // It is still in the core's cache when it is searched.
  for (std::size_t done = 0; done < size && done == block.bytes.size(); done += step) {
    const std::size_t count =
        file_.read_at(offset + done, {memory.get() + done, std::min(step, size - done)});
    block.bytes = {memory.get(), done + count};
    if (block.piece) block.piece->grow(count);
  }
  return block;
}

/// The depth grows from nothing, so a short file or a look at the first frame starts no thread.
void ReadAhead::fill_queue() {
  while (pending_.size() <= depth_ && requested_ < end_) {
    const auto task = std::make_shared<std::packaged_task<Block()>>(next_task());
    pending_.push_back(task->get_future());
    if (depth_ == 0) {
      (*task)();
      continue;
    }
    if (!threads_) threads_.emplace(std::min<std::uint64_t>(most_threads(), end_ / block_bytes));
    threads_->post([task](std::size_t /*thread*/) { (*task)(); });
  }
  // A little more than a block for each thread, since they do not end in turn.
  depth_ = std::min(depth_ + 1, most_threads() * 4 / 3);
}

std::optional<ReadAhead::Block> ReadAhead::next() {
  if (delivered_ >= end_) return {};
  fill_queue();
  auto oldest = std::move(pending_.front());
  pending_.pop_front();
  // If this block fails or comes up short, as in a file that shrank, those after it do not fit on.
  delivered_ = end_;
  Block block = oldest.get();
  if (block.bytes.size() == block_bytes) delivered_ = block.end();
  if (block.bytes.size() <= block.overlap) return {};
  return block;
}

} // namespace mjpegcl::input
