#include "input/address.hpp"
#include "input/source.hpp"

namespace mjpegcl::input {
namespace {

[[noreturn]] void refuse(const std::string& name, std::string_view what) {
  throw Error{ErrorCode::unsupported,
              name + ": " + std::string{what} + " needs a build with libavformat and libcurl"};
}

} // namespace

std::optional<Format> probe_container(ByteStream&) {
  return {};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps the stream.
std::unique_ptr<Source> open_container(std::unique_ptr<ByteStream> stream, const Format& format,
                                       const ReaderOptions&) {
  refuse(stream->name(), format.title);
}

std::unique_ptr<Source> open_rtsp(const std::string& address, const ReaderOptions&) {
  refuse(display_name(address), "an rtsp address");
}

std::unique_ptr<ByteStream> open_http(const std::string& address, const ReaderOptions&) {
  refuse(display_name(address), "an http address");
}

} // namespace mjpegcl::input
