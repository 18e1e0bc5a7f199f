#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl::input {

/// Thrown when ReaderOptions::interrupted ends a wait. The Reader always catches it.
struct Interrupted : std::exception {};

/// The bytes of a file, a pipe or an http body. All calls throw Error, with the name in it.
class ByteStream {
public:
  /// The most bytes that a stream keeps for reread().
  static constexpr std::size_t longest_history = std::size_t{32} << 20;

  explicit ByteStream(std::string name) : name_{std::move(name)} {}
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  /// The first `count` bytes, or all if there are fewer, without using them up.
  Bytes peek(std::size_t count);
  /// Waits only until there is something to read. Returns zero at the end.
  std::size_t read(std::span<std::uint8_t> buffer);
  /// Only a stream that has a size can seek.
  void seek(std::uint64_t offset);
  /// Returns bytes that were read before, from `offset` on, without moving the position. A stream
  /// that cannot seek keeps only its recent bytes, and returns none for an older offset.
  std::vector<std::uint8_t> reread(std::uint64_t offset, std::size_t count);
  /// Promises that reread() will not be asked for bytes before `offset`.
  void forget_before(std::uint64_t offset);
  /// Stops keeping bytes for reread(), because it will not be called or can cheaply read them
  /// again.
  void remember_nothing();

  /// The offset of the next byte that read() returns.
  [[nodiscard]] std::uint64_t position() const { return position_; }
  /// Unset if the stream cannot seek.
  [[nodiscard]] virtual std::optional<std::uint64_t> size() const = 0;

  /// True for an http body that is generated while it is sent: one that is multipart, or has no
  /// believable length.
  [[nodiscard]] virtual bool is_camera() const { return false; }
  /// Tells the stream that its bytes have made a whole frame, or a container's packet. A camera's
  /// timeout runs from frame to frame, so that a camera which sends only junk times out too.
  virtual void note_frame() {}

  [[nodiscard]] const std::string& name() const { return name_; }

private:
  virtual std::size_t read_some(std::span<std::uint8_t> buffer) = 0;
  virtual void move_to(std::uint64_t offset) = 0;

  void remember(Bytes bytes);

  std::string name_;
  std::uint64_t position_ = 0;
  bool remembers_ = true;
  std::vector<std::uint8_t> history_; ///< The bytes that end at `position_`.
  std::vector<std::uint8_t> peeked_;
};

} // namespace mjpegcl::input
