// Makes the JPEGs that the tests decode.
#pragma once

#include <mjpegcl/probe.hpp>

#include <cstdint>
#include <vector>

namespace mjpegcl::test {

using Buffer = std::vector<std::uint8_t>;

enum class Content {
  photo,     ///< Gradients, edges and a little grain.
  noise,     ///< Every sample random.
  flat,      ///< One colour.
  letterbox, ///< A photo between black bars.
  slide,     ///< Lines of marks on white.
  stripes,   ///< The same MCU over and over.
};

enum class Tables {
  standard,   ///< T.81 K.3.
  omitted,    ///< The standard ones, with no DHT segment.
  optimized,  ///< Made for this frame.
  shared,     ///< One pair for all components.
  long_codes, ///< Every code has 11 to 16 bits.
};

enum class Inks { none, cmyk, ycck };

struct Recipe {
  int width = 64;
  int height = 48;
  ColorSpace color_space = ColorSpace::ycbcr;
  std::array<SamplingFactors, 3> sampling{{{2, 1}, {1, 1}, {1, 1}}};
  int quality = 85; ///< Below 24 the quantisation tables have 16 bits.
  Tables tables = Tables::standard;
  int restart_interval = 0;
  bool progressive = false;
  bool arithmetic = false;
  bool scan_for_each_component = false; ///< Sequential, but not interleaved.
  bool limited_range = false;           ///< Adds the comment CS=ITU601.
  Inks inks = Inks::none;               ///< Takes the place of the colour space.
  Content content = Content::photo;
  unsigned seed = 1;
};

Buffer encode(const Recipe& recipe);

} // namespace mjpegcl::test
