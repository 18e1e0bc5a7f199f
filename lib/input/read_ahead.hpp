#pragma once

#include "input/file_stream.hpp"
#include "runtime/thread_pool.hpp"

#include <mjpegcl/splitter.hpp>

#include <deque>
#include <future>

namespace mjpegcl::input {

/// Reads a file in big blocks, on several threads: one core cannot even copy as fast as a GPU
/// decodes. Packets share the blocks, which are used again once free.
///
/// Each block begins with the end of the one before. So a frame that lies across the boundary of
/// two is usually whole in the second, and need not be put together.
class ReadAhead {
public:
  static constexpr std::size_t block_bytes = std::size_t{8} << 20;
  static constexpr std::size_t overlap_bytes = block_bytes / 16;

  struct Block {
    std::uint64_t offset = 0; ///< In the file.
    Bytes bytes{};
    std::size_t overlap = 0; ///< How many of those the block before it had too.
    std::shared_ptr<const void> memory{};
    /// If false, packets are to be copied out of it, since too many blocks are being kept.
    bool may_share = true;
    std::optional<Splitter::Piece> piece{};

    [[nodiscard]] std::uint64_t end() const { return offset + bytes.size(); }
  };

  /// Whether the threads also search each block for markers, and give it a `piece`.
  enum class Search { none, markers };

  /// Reads from `offset` to the end that the file has now. `file` must outlive it.
  ReadAhead(const FileStream& file, std::uint64_t offset, Search search,
            const ReaderOptions& options);

  /// Nothing at the end of the file.
  std::optional<Block> next();

private:
  class Pool;

  /// The work of reading the next block that has not been asked for.
  std::packaged_task<Block()> next_task();
  [[nodiscard]] Block read_block(std::uint64_t offset, std::size_t size, std::size_t overlap) const;
  void fill_queue();

  const FileStream& file_;
  Search search_;
  std::uint64_t begin_;
  std::uint64_t end_;
  std::uint64_t requested_;
  std::uint64_t delivered_;
  std::size_t depth_ = 0;
  std::shared_ptr<Pool> pool_;
  std::deque<std::future<Block>> pending_;
  std::optional<runtime::ThreadPool> threads_;
};

} // namespace mjpegcl::input
