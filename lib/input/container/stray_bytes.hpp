// Finds traces of frames in bytes that a demuxer has skipped.
#pragma once

#include "input/container/layout.hpp"

#include <string>

namespace mjpegcl::input {

/// Recognises the JPEGs of one video by their frame header (T.81 B.2.2). All of its frames have the
/// same header, whereas thumbnails and cover pictures have a different one.
class FrameSignature {
public:
  /// Takes the signature from a packet, if it has a frame header.
  void learn(Bytes packet);
  /// How many such JPEGs there are in `bytes`, whole or not.
  [[nodiscard]] std::size_t count_in(Bytes bytes) const;
  /// Whether `bytes` hold the first few bytes of such a JPEG, as a file does that is truncated
  /// there.
  [[nodiscard]] bool begins_in(Bytes bytes) const;

private:
  std::string frame_header_;
  std::string first_bytes_;
};

/// Whether `bytes` hold an EOI, which is all that may be left of a frame.
bool holds_frame_end(Bytes bytes);

std::uint64_t count_nonzero(Bytes bytes);

/// Overwrites with zeros those parts of `bytes` that the entries list. The bytes begin at `offset`
/// in their file, and the entries are in the order of the file.
void erase_listed(std::span<std::uint8_t> bytes, std::uint64_t offset,
                  std::span<const IndexEntry> entries);

inline constexpr std::size_t avi_chunk_header_bytes = 8;

struct AviChunks {
  Bytes stray{}; ///< The bytes from the first one that is not part of a valid chunk.
  std::size_t empty_frames = 0;
};

/// Parses bytes of an AVI that begin where a chunk's data ends. libavformat silently skips padding,
/// indexes and damage alike, and only their structure distinguishes them. JUNK chunks are
/// overwritten with zeros, since they may hold whatever was in the recorder's buffer.
AviChunks walk_avi_chunks(std::span<std::uint8_t> bytes);

} // namespace mjpegcl::input
