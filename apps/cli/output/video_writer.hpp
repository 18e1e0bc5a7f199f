#pragma once

#include "output/writer.hpp"

namespace mjpegcl::cli {

/// Pictures of one shape at a constant rate: a slot with no picture of its own repeats the last.
/// By itself it writes raw video.
class VideoWriter : public Writer {
public:
  explicit VideoWriter(const Target& target) : file_{target.path, target.policy} {}

  void write(Frame frame, const Origin& origin) final;
  void release_frames() final;
  void finish(std::uint64_t slots) final;

protected:
  [[nodiscard]] virtual std::string stream_header(const Frame&) const { return {}; }
  /// All the bytes of one slot. They must stay valid as long as `frame`, or until the next call.
  virtual std::vector<Bytes> lay_out(const Frame& frame) { return picture_parts(frame); }

private:
  void require_same_shape(const Frame& frame, const Origin& origin) const;
  void fill_up_to(std::uint64_t slot);

  OutputFile file_;
  int width_ = 0;
  int height_ = 0;
  std::string layout_;
  std::uint64_t next_slot_ = 0;

  std::vector<Bytes> latest_;
  // `latest_` points into one of these.
  Frame latest_frame_;
  std::vector<std::uint8_t> latest_copy_;
};

/// "4:2:2", "4:4:4 RGB", "grey", or else each plane's subsampling: "1x1,3x1,3x1".
std::string describe_sampling(std::span<const Subsampling> planes, ColorSpace space);
std::string describe_sampling(const Frame& frame);

} // namespace mjpegcl::cli
