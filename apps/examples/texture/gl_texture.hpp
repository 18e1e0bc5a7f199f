#pragma once

#include <mjpegcl/devices.hpp>
#include <mjpegcl/types.hpp>

/// An RGBA texture, and an imported buffer that holds its rows, in a context with no window.
class GlTexture {
public:
  /// Takes over the descriptor.
  GlTexture(const mjpegcl::Uuid& gpu, mjpegcl::Size size, int descriptor, std::size_t memory_size);
  GlTexture(const GlTexture&) = delete;
  GlTexture& operator=(const GlTexture&) = delete;
  ~GlTexture();

  /// Has the GPU turn the rows into the texture. NVIDIA's OpenGL has no textures that lie in rows.
  void update() const;
  [[nodiscard]] std::vector<std::uint8_t> read_back() const;

private:
  mjpegcl::Size size_;
  void* display_;
  unsigned texture_ = 0;
};
