#pragma once

#include "input/file_stream.hpp"

#include <mjpegcl/splitter.hpp>

#include <deque>
#include <future>

namespace mjpegcl::input {

/// Reads a file in big blocks and searches them for markers, on several threads: one core cannot
/// even copy as fast as a GPU decodes. Packets share the blocks, which are used again once free.
class ReadAhead {
public:
  struct Block {
    std::shared_ptr<const void> memory;
    Splitter::Piece piece;
    std::size_t size;
  };

  /// `file` must outlive it.
  ReadAhead(const FileStream& file, std::uint64_t size);

  /// Nothing at the end of the file.
  std::optional<Block> next();

private:
  class Pool;

  void request(std::launch policy);

  const FileStream& file_;
  std::uint64_t size_;
  std::uint64_t requested_ = 0;
  std::uint64_t delivered_ = 0;
  std::size_t depth_ = 0;
  std::shared_ptr<Pool> pool_;
  std::deque<std::future<Block>> pending_;
};

} // namespace mjpegcl::input
