#include "input/source.hpp"

namespace mjpegcl::input {

std::optional<Format> probe_container(ByteStream&) {
  return {};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps the stream.
std::unique_ptr<Source> open_container(std::unique_ptr<ByteStream> stream, const Format& format,
                                       const ReaderOptions&) {
  throw Error{ErrorCode::unsupported, stream->name() + ": " + std::string{format.title} +
                                          " needs a build with libavformat"};
}

std::unique_ptr<FrameIndex> open_container_index(const std::string&, const ReaderOptions&,
                                                 StreamInfo&) {
  return nullptr;
}

} // namespace mjpegcl::input
