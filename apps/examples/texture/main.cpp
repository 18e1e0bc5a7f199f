// texture FILE: decodes each frame into a buffer that Vulkan and OpenGL share, and makes an image
// and a texture of it on the GPU. It reads both back, and compares them with libjpeg-turbo's
// pixels.
#include "gl_texture.hpp"
#include "vulkan_image.hpp"

#include <mjpegcl/reader.hpp>
#include <mjpegcl/reference.hpp>
#include <mjpegcl/sharing.hpp>

#include <unistd.h>

#include <iostream>
#include <numeric>

namespace {

std::vector<std::uint8_t> libjpeg_pixels(mjpegcl::Packet packet) {
  packet.outputs.front().destination = nullptr;
  const mjpegcl::Frame frame = mjpegcl::ReferenceDecoder{}.decode(packet);
  std::vector<std::uint8_t> pixels;
  for (int y = 0; y < frame.height; ++y) {
    const mjpegcl::Bytes row = frame.planes[0].row(y);
    pixels.insert(pixels.end(), row.begin(), row.end());
  }
  return pixels;
}

int count_differences(mjpegcl::Bytes pixels, mjpegcl::Bytes expected) {
  return std::inner_product(pixels.begin(), pixels.end(), expected.begin(), 0, std::plus{},
                            std::not_equal_to{});
}

} // namespace

int main(int argc, char** argv) try {
  mjpegcl::Reader reader{argc > 1 ? argv[1] : "-"};
  mjpegcl::Decoder decoder;
  const mjpegcl::Uuid gpu = decoder.configuration().device.value_or(mjpegcl::DeviceInfo{}).uuid;

  // Vulkan allocates the memory, and the decoder and OpenGL import it.
  constexpr mjpegcl::Size size{1280, 720};
  const VulkanImage image{gpu, size};
  const GlTexture texture{gpu, size, image.export_memory(), image.memory_size()};
  const int descriptor = image.export_memory();
  const auto memory = mjpegcl::import_memory(decoder, descriptor, image.memory_size());
  close(descriptor);

  const std::array planes{mjpegcl::SharedPlane{.pitch = std::size_t{4} * size.width}};
  const mjpegcl::Output output{.format = mjpegcl::PixelFormat::rgba,
                               .size = size,
                               .fit = mjpegcl::Fit::pad,
                               .destination = mjpegcl::shared_destination(memory, planes)};

  // Both APIs have finished with the buffer whenever a packet is sent. A player would take turns
  // with two or three buffers, so that it need not wait.
  while (auto packet = reader.next()) {
    packet->outputs = {output};
    const mjpegcl::Frame frame = decoder.decode({&*packet, 1}).front();
    if (frame.status == mjpegcl::Status::failed) throw std::runtime_error{frame.reason};
    image.update();
    texture.update();

    const std::vector<std::uint8_t> expected = libjpeg_pixels(*packet);
    std::cout << "bytes that differ: " << count_differences(image.read_back(), expected)
              << " in Vulkan, " << count_differences(texture.read_back(), expected)
              << " in OpenGL\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
