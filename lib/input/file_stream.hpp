#pragma once

#include "input/byte_stream.hpp"

namespace mjpegcl::input {

/// A file, a pipe or standard input. Files are not memory-mapped, so one that shrinks while it is
/// read just ends early.
class FileStream final : public ByteStream {
public:
  FileStream(const std::string& input, const ReaderOptions& options);
  ~FileStream() override;

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }
  /// Fills `buffer`, or less of it at the end of the file. Any thread may call it, but only on a
  /// file that has a size.
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<std::uint8_t> buffer) const;

private:
  std::size_t read_some(std::span<std::uint8_t> buffer) override;
  void move_to(std::uint64_t offset) override { position_ = offset; }
  [[noreturn]] void fail() const;

  int descriptor_;
  std::function<bool()> interrupted_;
  std::optional<std::uint64_t> size_;
  /// The file offset at which the stream begins. Standard input may be a file that has already been
  /// partly read.
  std::uint64_t origin_ = 0;
  std::uint64_t position_ = 0;
};

} // namespace mjpegcl::input
