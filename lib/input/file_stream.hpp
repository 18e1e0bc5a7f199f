#pragma once

#include "input/byte_stream.hpp"

namespace mjpegcl::input {

/// A file, a pipe or standard input. Nothing is mapped, so a file that shrinks only ends early.
class FileStream final : public ByteStream {
public:
  FileStream(const std::string& input, const ReaderOptions& options);
  ~FileStream() override;

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }
  /// Fills `buffer`, short only at the end. Any thread may call it, on a file that has a size.
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<std::uint8_t> buffer) const;

private:
  std::size_t read_some(std::span<std::uint8_t> buffer) override;
  void move_to(std::uint64_t offset) override { position_ = offset; }
  [[noreturn]] void fail() const;

  int descriptor_;
  std::function<bool()> interrupted_;
  std::optional<std::uint64_t> size_;
  std::uint64_t origin_ = 0; ///< Standard input may be a file that someone has read part of.
  std::uint64_t position_ = 0;
};

} // namespace mjpegcl::input
