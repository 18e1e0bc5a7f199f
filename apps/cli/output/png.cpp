// Compression is nearly all of the time that a PNG takes, and ISA-L's is several times as fast as
// zlib's. libpng can only use zlib, so the file's four kinds of chunk are written here.
#include "output/png.hpp"

#include "output/output_file.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <functional>

namespace mjpegcl::cli {
namespace {

using Buffer = std::vector<std::uint8_t>;

void append_number(Buffer& bytes, std::uint32_t number) {
  for (const int shift : {24, 16, 8, 0}) bytes.push_back(number >> shift);
}

/// The PNG specification, 5.3.
void append_chunk(Buffer& file, std::string_view type, Bytes data) {
  append_number(file, data.size());
  const std::size_t checked = file.size();
  for (const Bytes part : {as_bytes(type), data}) file.insert(file.end(), part.begin(), part.end());
  append_number(file, crc32_gzip_refl(0, &file[checked], file.size() - checked));
}

/// The IHDR chunk (11.2.2), for eight bits a sample and no interlacing.
Buffer image_header(const Frame& frame, std::size_t channels) {
  const std::uint8_t color_type = channels == 1 ? 0 : channels == 3 ? 2 : 6;
  Buffer header;
  append_number(header, frame.width);
  append_number(header, frame.height);
  header.insert(header.end(), {8, color_type, 0, 0, 0});
  return header;
}

/// One zlib stream, which is appended to a file as IDAT chunks.
class ImageData {
public:
  explicit ImageData(Buffer& file) : file_{file} {
    isal_deflate_init(&stream_);
    stream_.gzip_flag = IGZIP_ZLIB;
    stream_.level = 1;
    stream_.level_buf = working_.data();
    stream_.level_buf_size = working_.size();
    start_chunk();
  }

  void add(std::span<std::uint8_t> bytes, bool are_last) {
    stream_.next_in = bytes.data();
    stream_.avail_in = bytes.size();
    stream_.end_of_stream = are_last ? 1 : 0;
    const auto has_ended = [&] { return stream_.internal_state.state == ZSTATE_END; };
    while (are_last ? !has_ended() : stream_.avail_in > 0) {
      if (isal_deflate(&stream_) != COMP_OK) throw std::runtime_error{"cannot compress a PNG"};
      if (stream_.avail_out > 0 && !has_ended()) continue;
      append_chunk(file_, "IDAT", {chunk_.data(), stream_.next_out});
      start_chunk();
    }
  }

private:
  void start_chunk() {
    stream_.next_out = chunk_.data();
    stream_.avail_out = chunk_.size();
  }

  Buffer& file_;
  Buffer working_ = Buffer(ISAL_DEF_LVL1_DEFAULT);
  Buffer chunk_ = Buffer(std::size_t{256} << 10);
  isal_zstream stream_;
};

} // namespace

Buffer encode_png(const Frame& frame) {
  const Plane& plane = frame.planes[0];
  const std::size_t channels = plane.row_bytes / frame.width;
  const bool has_blue_first =
      frame.format == PixelFormat::bgr24 || frame.format == PixelFormat::bgra;
  Buffer file{0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
  file.reserve(plane.row_bytes * plane.height); // Few files are larger.
  append_chunk(file, "IHDR", image_header(frame, channels));
  append_chunk(file, "sRGB", Buffer{0}); // The perceptual intent.

  // 9.2: each row names its filter, and then has its differences from the row above.
  constexpr std::uint8_t filter_up = 2;
  const Buffer above_the_first(plane.row_bytes);
  Buffer filtered(1 + plane.row_bytes, filter_up);
  ImageData data{file};
  for (int y = 0; y < plane.height; ++y) {
    const Bytes above = y > 0 ? plane.row(y - 1) : above_the_first;
    std::ranges::transform(plane.row(y), above, &filtered[1], std::minus<std::uint8_t>{});
    for (std::size_t pixel = 1; has_blue_first && pixel < filtered.size(); pixel += channels) {
      std::swap(filtered[pixel], filtered[pixel + 2]);
    }
    data.add(filtered, y + 1 == plane.height);
  }
  append_chunk(file, "IEND", {});
  return file;
}

} // namespace mjpegcl::cli
