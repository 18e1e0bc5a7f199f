#include "gl_texture.hpp"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#include <stdexcept>

/// A function of an extension, which the libraries do not export.
#define EXTENSION(function) reinterpret_cast<decltype(&(function))>(eglGetProcAddress(#function))

extern "C" EGLBoolean eglQueryDevicesEXT(EGLint most, EGLDeviceEXT* devices, EGLint* count);

namespace {

bool make_context(EGLDisplay display) {
  if (eglInitialize(display, nullptr, nullptr) == 0 || eglBindAPI(EGL_OPENGL_API) == 0)
    return false;
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, nullptr);
  return context != EGL_NO_CONTEXT &&
         eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) != 0;
}

void close_display(EGLDisplay display) {
  eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglTerminate(display);
}

/// Leaves a context on that GPU current.
EGLDisplay open_display(const mjpegcl::Uuid& gpu) {
  std::array<EGLDeviceEXT, 32> devices{};
  EGLint count = 0;
  EXTENSION(eglQueryDevicesEXT)(devices.size(), devices.data(), &count);
  for (EGLDeviceEXT device : std::span{devices}.first(count)) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    mjpegcl::Uuid uuid{};
    if (make_context(display))
      EXTENSION(glGetUnsignedBytei_vEXT)(GL_DEVICE_UUID_EXT, 0, uuid.data());
    if (uuid == gpu) return display;
    close_display(display);
  }
  throw std::runtime_error{"OpenGL does not know the decoder's device"};
}

} // namespace

GlTexture::GlTexture(const mjpegcl::Uuid& gpu, mjpegcl::Size size, int descriptor,
                     std::size_t memory_size)
    : size_{size}, display_{open_display(gpu)} {
  GLuint memory = 0;
  EXTENSION(glCreateMemoryObjectsEXT)(1, &memory);
  EXTENSION(glImportMemoryFdEXT)(memory, memory_size, GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor);
  GLuint rows = 0;
  glCreateBuffers(1, &rows);
  EXTENSION(glNamedBufferStorageMemEXT)(rows, memory_size, memory, 0);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, rows);
  glCreateTextures(GL_TEXTURE_2D, 1, &texture_);
  glTextureStorage2D(texture_, 1, GL_RGBA8, size.width, size.height);
  if (glGetError() != GL_NO_ERROR) throw std::runtime_error{"OpenGL cannot import the buffer"};
}

GlTexture::~GlTexture() {
  close_display(display_);
}

void GlTexture::update() const {
  glTextureSubImage2D(texture_, 0, 0, 0, size_.width, size_.height, GL_RGBA, GL_UNSIGNED_BYTE,
                      nullptr);
  glFinish();
}

std::vector<std::uint8_t> GlTexture::read_back() const {
  std::vector<std::uint8_t> pixels(std::size_t{4} * size_.width * size_.height);
  glGetTextureImage(texture_, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.size(), pixels.data());
  return pixels;
}
