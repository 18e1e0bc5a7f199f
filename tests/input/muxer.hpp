#pragma once

#include "input/files.hpp"

namespace mjpegcl::test {

struct Movie {
  std::vector<std::string> packets{};
  std::vector<std::int64_t> timestamps{}; ///< In frames. Empty: one after another.
  const char* codec = "mjpeg";
  std::string tag{};
  int width = 64;
  int height = 48;
  Ratio rate{30, 1};
  std::optional<Ratio> pixel_aspect{};
  std::optional<FieldOrder> field_order{};
  std::string codec_data{};
  bool is_bt709 = false;
  bool has_audio = false;
  const char* options = "";                ///< The muxer's, as key=value:key=value.
  const char* muxer = nullptr;             ///< Its name, where the extension does not give it.
  std::vector<std::string> second_track{}; ///< Of Motion JPEG, one frame after another.
};

/// Writes the container that the extension of `path` names, and returns `path`.
std::string mux(const std::string& path, const Movie& movie);

} // namespace mjpegcl::test
