#pragma once

#include <mjpegcl/devices.hpp>
#include <mjpegcl/types.hpp>

/// An RGBA texture in the memory of a linear Vulkan image, in an OpenGL context with no window.
class GlTexture {
public:
  /// Takes over the descriptor.
  GlTexture(const mjpegcl::Uuid& gpu, mjpegcl::Size size, int descriptor, std::size_t memory_size);
  GlTexture(const GlTexture&) = delete;
  GlTexture& operator=(const GlTexture&) = delete;
  ~GlTexture();

  [[nodiscard]] std::vector<std::uint8_t> read_back() const;

private:
  mjpegcl::Size size_;
  void* display_;
  unsigned texture_ = 0;
};
