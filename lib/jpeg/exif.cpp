// EXIF is a TIFF file: a byte order, the offset of the first directory, and there a count of
// entries. An entry is a tag, a type, a count, and four bytes that hold a value that is small
// enough.
#include "jpeg/exif.hpp"

#include "jpeg/markers.hpp"

namespace mjpegcl::jpeg {

Orientation read_exif_orientation(Bytes body) {
  constexpr std::string_view signature{"Exif\0\0", 6};
  constexpr std::size_t entry_bytes = 12;
  constexpr std::size_t orientation_tag = 0x0112;
  constexpr std::size_t type_short = 3;
  constexpr std::size_t type_long = 4;

  if (!as_text(body).starts_with(signature)) return Orientation::none;
  const Bytes tiff = body.subspan(signature.size());
  const bool big_endian = as_text(tiff).starts_with("MM");
  if (!big_endian && !as_text(tiff).starts_with("II")) return Orientation::none;
  // Past the end of the segment it reads zero.
  const auto read = [&](std::size_t at, std::size_t size) {
    std::size_t value = 0;
    for (std::size_t byte = 0; byte < size && at + size <= tiff.size(); ++byte) {
      value = value << 8 | tiff[at + (big_endian ? byte : size - 1 - byte)];
    }
    return value;
  };

  const std::size_t directory = read(4, 4);
  const std::size_t end = std::min(directory + 2 + read(directory, 2) * entry_bytes, tiff.size());
  for (std::size_t entry = directory + 2; entry < end; entry += entry_bytes) {
    const std::size_t type = read(entry + 2, 2);
    if (read(entry, 2) != orientation_tag || (type != type_short && type != type_long)) continue;
    const std::size_t value = read(entry + 8, type == type_short ? 2 : 4);
    if (value >= 1 && value <= 8) return static_cast<Orientation>(value);
  }
  return Orientation::none;
}

} // namespace mjpegcl::jpeg
