#pragma once

#include "output/planar_layout.hpp"
#include "output/writer.hpp"

namespace mjpegcl::cli {

/// Writes pictures of one size and layout at a constant rate. A slot that has no picture of its own
/// repeats the previous one. This base class writes raw video.
class VideoWriter : public Writer {
public:
  explicit VideoWriter(const Target& target) : target_{target}, file_{target.path, target.policy} {}

  void write(Frame frame, const Origin& origin) final;
  void release_frames() final;
  void finish(std::uint64_t slots) final;
  [[nodiscard]] Alterations alterations() const final { return alterations_; }

protected:
  /// The layout to write, if most frames have the `usual` one.
  [[nodiscard]] virtual PlanarLayout choose_layout(const PlanarLayout& usual) const {
    return usual;
  }
  [[nodiscard]] virtual std::string stream_header(Size /*size*/,
                                                  const Presentation& /*presentation*/,
                                                  const PlanarLayout& /*layout*/) const {
    return {};
  }
  [[nodiscard]] virtual std::string_view picture_header() const { return {}; }

  [[nodiscard]] const Target& target() const { return target_; }

private:
  struct PendingFrame {
    Frame frame;
    Origin origin;
  };

  [[nodiscard]] bool can_choose_shape() const;
  void choose_shape();
  void put(Frame frame, const Origin& origin);
  void fill_up_to(std::uint64_t slot);

  const Target& target_;
  OutputFile file_;
  /// These are held until the output's size and layout have been chosen.
  std::vector<PendingFrame> first_frames_;
  bool has_shape_ = false;
  int width_ = 0;
  int height_ = 0;
  PlanarLayout usual_layout_;
  PlanarLayout layout_;
  std::string stream_header_; ///< This is cleared once it has been written with the first picture.
  std::uint64_t next_slot_ = 0;
  Alterations alterations_;

  /// The latest picture. It points into `latest_frame_` or `latest_copy_`.
  std::vector<Bytes> latest_;
  Frame latest_frame_;
  std::vector<std::uint8_t> latest_copy_;
};

} // namespace mjpegcl::cli
