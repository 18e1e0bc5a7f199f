#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl::input {

/// What a container says of its video.
struct Track {
  std::string tag{}; ///< The FourCC.
  int height = 0;
  /// Which of two JPEGs comes first. Unset if the container does not say.
  std::optional<FieldOrder> stored_order{};
  Bytes codec_data{};
};

/// Decides whether a container's packets hold two fields, which comes first, and which rows are
/// not picture. No standard settles that, so the rules are those that FFmpeg plays by.
class FieldLayout {
public:
  FieldLayout(const Track& track, const ReaderOptions& options);

  /// Sets `field_order` and `hidden_rows`. The first packet that can tell decides for the rest.
  void apply(Packet& packet);

private:
  void decide(Bytes packet);

  int track_height_;
  bool is_avid_;
  FieldOrder order_of_two_;
  std::optional<FieldOrder> override_;
  Limits limits_;

  bool is_decided_ = false;
  FieldOrder order_;
  int hidden_rows_ = 0;
};

} // namespace mjpegcl::input
