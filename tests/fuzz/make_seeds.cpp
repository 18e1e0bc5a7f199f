// make-seeds FOLDER: writes small JPEGs of every kind, and what cameras answer, for the fuzzers to
// start from.
#include "support/encoder.hpp"

#include <filesystem>
#include <fstream>

int main(int count, char** arguments) {
  using namespace mjpegcl;
  if (count != 2) return 2;
  const std::filesystem::path folder = arguments[1];
  std::filesystem::create_directories(folder);
  std::ofstream{folder / "session.sdp"}
      << "v=0\r\na=control:*\r\nm=audio 0 RTP/AVP 0\r\nm=video 0 RTP/AVP 96 26\r\n"
         "a=rtpmap:96 "
         "JPEG/90000\r\na=framerate:29.97\r\na=x-dimensions:2560,1440\r\na=control:track1\r\n";
  std::ofstream{folder / "redirects.http"}
      << "/video?size=2\r\n\r\nhttps://camera/a b\r\n\r\n//guest@camera:81/\r\n\r\nrtsp://other/";
  std::ofstream{folder / "parts.http"} << "--frame\r\nX-Timestamp: 12.5\r\n\r\n"
                                          "--frame\r\nContent-Length: 9\r\nX-Timestamp: 12.54";
  for (int seed = 0; seed < 90; ++seed) {
    const test::Buffer jpeg =
        test::encode({.width = 9 + seed,
                      .height = 8 + seed % 31,
                      .color_space = static_cast<ColorSpace>(seed / 30),
                      .sampling = {{{1 + seed % 4, 1 + seed % 7 / 4}, {1, 1}, {1, 1}}},
                      .quality = 10 + seed,
                      .tables = static_cast<test::Tables>(seed % 5),
                      .restart_interval = seed % 11 % 3,
                      .content = static_cast<test::Content>(seed % 6)});
    std::ofstream{folder / (std::to_string(seed) + ".jpg"), std::ios::binary}.write(
        reinterpret_cast<const char*>(jpeg.data()), static_cast<std::streamsize>(jpeg.size()));
  }
}
