#pragma once

#include <cstdint>

namespace mjpegcl::input {

/// Counts the bytes that a TCP socket receives from now on, whoever reads them. It still answers
/// after the socket's owner has closed it.
class ByteMeter {
public:
  explicit ByteMeter(int socket);
  ByteMeter(const ByteMeter&) = delete;
  ByteMeter& operator=(const ByteMeter&) = delete;
  ~ByteMeter();

  /// The end of the stream counts as one byte. Zero on a system that keeps no count.
  [[nodiscard]] std::uint64_t count() const;

private:
  int socket_;
  std::uint64_t start_;
};

} // namespace mjpegcl::input
