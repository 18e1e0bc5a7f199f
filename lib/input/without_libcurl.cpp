#include "input/source.hpp"

namespace mjpegcl::input {
namespace {

[[noreturn]] void refuse(const std::string& address, const std::string& scheme) {
  throw Error{ErrorCode::unsupported,
              display_name(address) + ": an " + scheme + " address needs a build with libcurl"};
}

} // namespace

std::unique_ptr<Source> open_rtsp(const std::string& address, const ReaderOptions&) {
  refuse(address, "rtsp");
}

std::unique_ptr<ByteStream> open_http(const std::string& address, const ReaderOptions&) {
  refuse(address, "http");
}

} // namespace mjpegcl::input
