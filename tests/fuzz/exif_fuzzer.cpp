// Any TIFF structure in an EXIF segment gives one of the eight orientations, or none.
#include "jpeg/exif.hpp"

#include <cstdlib>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mjpegcl;
  // With the signature and the byte order given, every input reaches the directory.
  const std::uint8_t order = size % 2 == 0 ? 'M' : 'I';
  std::vector<std::uint8_t> body{'E', 'x', 'i', 'f', 0, 0, order, order};
  body.insert(body.end(), data, data + size);
  body.shrink_to_fit();
  constexpr unsigned orientations = 8;
  if (static_cast<unsigned>(jpeg::read_exif_orientation(body)) > orientations) std::abort();
  return 0;
}
