#include "loader/array.hpp"

#include "memory/host_memory.hpp"
#include "picture/format.hpp"

#include <algorithm>

namespace mjpegcl::loader {
namespace {

/// The format that the decoder writes. For BGR, the planes of planar RGB are in reverse order.
PixelFormat decoded_format(const Request& request) {
  const PixelFormat format = request.output.format;
  return request.channels_first && picture::is_packed_rgb(format) ? PixelFormat::rgb_planar
                                                                  : format;
}

/// The planes of one image, one straight after the other.
struct ImageLayout {
  ImageLayout(const Request& request, Size size)
      : count{picture::plane_count(decoded_format(request), max_planes)} {
    const PixelFormat format = decoded_format(request);
    for (std::size_t plane = 0; plane < count; ++plane) {
      const int subsampling = picture::is_420(format) && plane > 0 ? 2 : 1;
      const std::size_t pitch = std::size_t{1} * size.width / subsampling *
                                picture::channel_count(format, plane) *
                                picture::sample_bytes(request.output.sample_type);
      planes[plane] = {bytes, pitch};
      bytes += pitch * (size.height / subsampling);
    }
    if (format != request.output.format && picture::has_blue_first(request.output.format)) {
      std::swap(planes.front(), planes.back());
    }
  }

  std::size_t count;
  std::array<SharedPlane, max_planes> planes{};
  std::size_t bytes = 0;
};

/// The shape of one image, as NumPy, torchvision and OpenCV expect it.
std::vector<std::size_t> image_shape(const Request& request, Size size) {
  const PixelFormat format = request.output.format;
  const std::size_t height = size.height;
  const std::size_t width = size.width;
  const std::size_t channels = picture::channel_count(format, 0);
  if (picture::is_420(format)) return {height / 2 * 3, width};
  if (request.channels_first) return {channels, height, width};
  if (channels == 1) return {height, width};
  return {height, width, channels};
}

} // namespace

void check_layout(const Request& request) {
  const PixelFormat format = request.output.format;
  if (format == PixelFormat::yuv || format == PixelFormat::rgb_planar) {
    throw Error{ErrorCode::invalid_argument,
                "the format of an array is rgb24, bgr24, rgba, bgra, gray, nv12 or yuv420p"};
  }
  if (request.channels_first &&
      (picture::is_420(format) || picture::channel_count(format, 0) > 3)) {
    throw Error{ErrorCode::invalid_argument,
                "only rgb24, bgr24 and gray can have their channels first"};
  }
}

void check_size(const Request& request, Size size) {
  if (picture::is_420(request.output.format) && (size.width % 2 != 0 || size.height % 2 != 0)) {
    throw Error{ErrorCode::invalid_argument,
                "an array in nv12 or yuv420p needs an even width and height"};
  }
}

Array allocate_array(const Request& request, Size size, std::size_t count, const Decoder& decoder) {
  Array array{.shape = image_shape(request, size),
              .sample_type = request.output.sample_type,
              .bytes = count * ImageLayout{request, size}.bytes};
  if (request.batch_size > 0) array.shape.insert(array.shape.begin(), count);
  if (array.bytes == 0) return array;
  if (request.output.memory == Memory::cuda) {
    array.on_gpu = cuda::allocate(decoder, array.bytes);
  } else {
    array.on_host = memory::allocate_on_host(array.bytes);
  }
  return array;
}

Output output_for_image(const Request& request, const Array& array, Size size,
                        std::size_t position) {
  ImageLayout image{request, size};
  const std::span planes{image.planes.data(), image.count};
  for (SharedPlane& plane : planes) plane.offset += position * image.bytes;

  Output output = request.output;
  output.format = decoded_format(request);
  if (array.on_gpu) {
    output.destination = shared_destination(array.on_gpu, planes);
    return output;
  }
  std::array<HostPlane, max_planes> on_host;
  std::ranges::transform(planes, on_host.begin(), [&](const SharedPlane& plane) {
    return HostPlane{{array.on_host.get() + plane.offset, array.bytes - plane.offset}, plane.pitch};
  });
  output.destination = host_destination({on_host.data(), image.count});
  return output;
}

} // namespace mjpegcl::loader
