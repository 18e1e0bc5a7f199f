// Cuts a raw MJPEG stream or a multipart body into packets, for apps that read it themselves:
//
//   mjpegcl::Splitter splitter;
//   while (const auto size = read_some(buffer)) {
//     splitter.push({buffer.data(), size});
//     while (auto packet = splitter.next()) submit(*packet);
//   }
//   splitter.finish();
//   while (auto packet = splitter.next()) submit(*packet);
#pragma once

#include <mjpegcl/options.hpp>
#include <mjpegcl/packet.hpp>

#include <optional>
#include <vector>

namespace mjpegcl {

/// The packets do not depend on how the stream is cut into pieces. Each owns its bytes; its `tag`
/// is its byte offset in the stream, and its `timestamp` counts the frames before it.
///
/// Junk between frames is dropped, unless a frame was lost in it: then it gives one packet, which
/// a decoder fails. That has the headers that are left or, if there are none, Packet::loss. A frame
/// past Limits::max_packet_bytes gives one too, and no more of it than the limit is kept.
///
/// One thread at a time.
class MJPEGCL_API Splitter {
public:
  /// Bytes that have been searched for markers. The search is nearly all the work of splitting, so
  /// an app that needs more than one core's speed makes its pieces on several threads.
  class MJPEGCL_API Piece {
  public:
    /// Frames that lie wholly in `data` share `owner`. Without an owner they are copied.
    /// The first `overlap` bytes repeat the end of the piece before. That spares a frame which
    /// begins among them from being copied together.
    Piece(Bytes data, std::shared_ptr<const void> owner, std::size_t overlap = 0);

    /// Takes in the `bytes` that follow its data in memory. An app that reads a large piece in
    /// steps can so have each searched while it is still in the cache.
    void grow(std::size_t bytes);

  private:
    friend Splitter;
    Bytes data_;
    std::shared_ptr<const void> owner_;
    std::size_t overlap_;
    std::vector<bool> marked_pages_;
  };

  explicit Splitter(const Limits& limits = {});
  Splitter(Splitter&&) noexcept;
  Splitter& operator=(Splitter&&) noexcept;
  ~Splitter();

  /// Takes the next bytes of the stream, any number of them, and copies what it needs.
  void push(Bytes data);
  /// Throws Error if the piece overlaps by more bytes than it has, or than were pushed before it.
  void push(const Piece& piece);
  /// Ends the stream, which releases a last frame that has no EOI.
  void finish();

  /// The oldest packet not yet taken. A frame is here as soon as its EOI has been pushed.
  std::optional<Packet> next();

private:
  class State;
  std::unique_ptr<State> state_;
};

} // namespace mjpegcl
