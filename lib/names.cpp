#include <mjpegcl/profile.hpp>
#include <mjpegcl/types.hpp>

#include <initializer_list>

namespace mjpegcl {
namespace {

template <typename Enum>
std::string_view pick(Enum value, std::initializer_list<const char*> names) {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names.begin()[index] : "unknown";
}

} // namespace

std::string_view name(PixelFormat format) {
  return pick(format,
              {"rgb24", "bgr24", "rgba", "bgra", "gray", "yuv", "nv12", "yuv420p", "rgb-planar"});
}

std::string_view name(SampleType type) {
  return pick(type, {"uint8", "float16", "float32"});
}

std::string_view name(Fit fit) {
  return pick(fit, {"stretch", "pad", "crop"});
}

std::string_view name(Filter filter) {
  return pick(filter, {"bilinear", "bicubic", "box", "lanczos"});
}

std::string_view name(Orientation orientation) {
  return pick(orientation, {"unknown", "none", "mirror", "rotate-180", "flip", "transpose",
                            "rotate-90", "transverse", "rotate-270"});
}

std::string_view name(ColorMatrix matrix) {
  return pick(matrix, {"bt601", "bt709"});
}

std::string_view name(Route route) {
  return pick(route, {"auto", "host", "device", "libjpeg"});
}

std::string_view name(Status status) {
  return pick(status, {"clean", "damaged", "failed"});
}

std::string_view name(Memory memory) {
  return pick(memory, {"host", "device", "cuda"});
}

std::string_view name(ColorSpace space) {
  return pick(space, {"gray", "ycbcr", "rgb"});
}

std::string_view name(Range range) {
  return pick(range, {"full", "limited"});
}

std::string_view name(FieldOrder order) {
  return pick(order, {"progressive", "top-first", "bottom-first"});
}

std::string_view name(Stage stage) {
  return pick(stage, {"parse", "unstuff", "huffman", "libjpeg", "copy", "upload", "device unstuff",
                      "find blocks", "repair", "number blocks", "gather", "iqzz+idct", "color",
                      "resize", "download", "open device", "build kernels", "allocate"});
}

std::string_view version() {
  return MJPEGCL_VERSION;
}

} // namespace mjpegcl
