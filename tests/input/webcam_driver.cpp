// Stands in for the driver of a webcam at /dev/video77, after the kernel's "Video for Linux API".
// Link it, or preload it. The device is a file in memory, so mapping its buffers needs no help.
//
// The camera's frame N is the file N.jpg in the current folder. A frame whose file is
// missing is dropped, and an empty one is marked as corrupt. After frame 19 it is unplugged.
#undef _FORTIFY_SOURCE // It would define open() itself.
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdarg>
#include <deque>
#include <fstream>
#include <mutex>
#include <string>

namespace {

constexpr std::uint32_t buffer_bytes = 1 << 16;
constexpr std::uint32_t most_buffers = 6;
constexpr std::uint32_t frame_count = 20;
constexpr std::array<v4l2_frmsize_discrete, 2> sizes{{{64, 48}, {1280, 720}}};
constexpr std::array<std::uint32_t, 2> rates{30, 10};
constexpr std::array<std::uint32_t, 2> formats{V4L2_PIX_FMT_YUYV, V4L2_PIX_FMT_MJPEG};

/// Each of its functions returns an errno, or zero.
struct Driver {
  int control(unsigned long request, void* argument) {
    switch (request) {
    case VIDIOC_QUERYCAP: return describe(*static_cast<v4l2_capability*>(argument));
    case VIDIOC_ENUM_FMT: return list(*static_cast<v4l2_fmtdesc*>(argument));
    case VIDIOC_ENUM_FRAMESIZES: return list(*static_cast<v4l2_frmsizeenum*>(argument));
    case VIDIOC_ENUM_FRAMEINTERVALS: return list(*static_cast<v4l2_frmivalenum*>(argument));
    case VIDIOC_S_FMT: return set(*static_cast<v4l2_format*>(argument));
    case VIDIOC_G_FMT: return get(*static_cast<v4l2_format*>(argument));
    case VIDIOC_S_PARM: return set(*static_cast<v4l2_streamparm*>(argument));
    case VIDIOC_G_PARM: return get(*static_cast<v4l2_streamparm*>(argument));
    case VIDIOC_REQBUFS: return allocate(*static_cast<v4l2_requestbuffers*>(argument));
    case VIDIOC_QUERYBUF: return locate(*static_cast<v4l2_buffer*>(argument));
    case VIDIOC_QBUF: return enqueue(*static_cast<v4l2_buffer*>(argument));
    case VIDIOC_DQBUF: return dequeue(*static_cast<v4l2_buffer*>(argument));
    case VIDIOC_STREAMON: is_streaming = buffers > 0; return is_streaming ? 0 : EINVAL;
    case VIDIOC_STREAMOFF:
      is_streaming = false;
      queue.clear();
      return 0;
    default: return ENOTTY;
    }
  }

  static int describe(v4l2_capability& device) {
    device.device_caps = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
    device.capabilities = device.device_caps | V4L2_CAP_DEVICE_CAPS;
    return 0;
  }

  static int list(v4l2_fmtdesc& entry) {
    if (entry.type != V4L2_BUF_TYPE_VIDEO_CAPTURE || entry.index >= formats.size()) return EINVAL;
    entry.pixelformat = formats[entry.index];
    return 0;
  }

  static int list(v4l2_frmsizeenum& entry) {
    if (entry.pixel_format != V4L2_PIX_FMT_MJPEG || entry.index >= sizes.size()) return EINVAL;
    entry.type = V4L2_FRMSIZE_TYPE_DISCRETE;
    entry.discrete = sizes[entry.index];
    return 0;
  }

  static int list(v4l2_frmivalenum& entry) {
    if (entry.index >= (entry.width == sizes[0].width ? rates.size() : 1)) return EINVAL;
    entry.type = V4L2_FRMIVAL_TYPE_DISCRETE;
    entry.discrete = {1, rates[entry.index]};
    return 0;
  }

  int get(v4l2_format& format) const {
    format.fmt.pix.width = size.width;
    format.fmt.pix.height = size.height;
    format.fmt.pix.pixelformat = pixel_format;
    return format.type == V4L2_BUF_TYPE_VIDEO_CAPTURE ? 0 : EINVAL;
  }

  /// A driver never refuses a size or a rate. It takes one that it has.
  int set(v4l2_format& format) {
    if (buffers > 0) return EBUSY;
    size = sizes[format.fmt.pix.width > 640 ? 1 : 0];
    pixel_format = format.fmt.pix.pixelformat;
    return get(format);
  }

  int get(v4l2_streamparm& parameters) const {
    parameters.parm.capture.timeperframe = {1, rate};
    return parameters.type == V4L2_BUF_TYPE_VIDEO_CAPTURE ? 0 : EINVAL;
  }

  int set(v4l2_streamparm& parameters) {
    const auto [seconds, frames] = parameters.parm.capture.timeperframe;
    rate = rates[frames < 20 * seconds && size.width == sizes[0].width ? 1 : 0];
    return get(parameters);
  }

  int allocate(v4l2_requestbuffers& request) {
    if (request.memory != V4L2_MEMORY_MMAP || pixel_format != V4L2_PIX_FMT_MJPEG) return EINVAL;
    buffers = request.count = std::min(request.count, most_buffers);
    return ftruncate(descriptor, off_t{buffers} * buffer_bytes) == 0 ? 0 : ENOMEM;
  }

  int locate(v4l2_buffer& buffer) const {
    buffer.length = buffer_bytes;
    buffer.m.offset = buffer.index * buffer_bytes;
    return buffer.index < buffers && buffer.memory == V4L2_MEMORY_MMAP ? 0 : EINVAL;
  }

  /// The buffer is wiped, so a packet that still points into it shows.
  int enqueue(v4l2_buffer& buffer) {
    if (locate(buffer) != 0 || std::ranges::count(queue, buffer.index) != 0) return EINVAL;
    queue.push_back(buffer.index);
    return fill(buffer, std::string(buffer_bytes, '\0'));
  }

  int dequeue(v4l2_buffer& buffer) {
    if (!is_streaming) return EINVAL;
    has_waited = !has_waited;
    if (has_waited || queue.empty()) return EAGAIN;
    for (; sequence < frame_count; ++sequence) {
      std::ifstream file{std::to_string(sequence) + ".jpg"};
      if (!file) continue;
      const std::string jpeg{std::istreambuf_iterator<char>{file}, {}};
      buffer.index = queue.front();
      queue.pop_front();
      buffer.bytesused = jpeg.size();
      buffer.flags = V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC | (jpeg.empty() ? V4L2_BUF_FLAG_ERROR : 0);
      const std::uint32_t microseconds = sequence * 1'000'000 / rate;
      buffer.timestamp = {500 + microseconds / 1'000'000, microseconds % 1'000'000};
      buffer.sequence = sequence++;
      locate(buffer);
      return fill(buffer, jpeg);
    }
    return ENODEV;
  }

  [[nodiscard]] int fill(const v4l2_buffer& buffer, const std::string& bytes) const {
    return pwrite(descriptor, bytes.data(), bytes.size(), buffer.m.offset) < 0 ? EIO : 0;
  }

  int descriptor = -1;
  v4l2_frmsize_discrete size = sizes[0];
  std::uint32_t pixel_format = formats[0];
  std::uint32_t rate = rates[0];
  std::uint32_t buffers = 0;
  std::deque<std::uint32_t> queue{};
  std::uint32_t sequence = 0;
  bool is_streaming = false;
  bool has_waited = false;
};

std::mutex mutex;
Driver driver;

} // namespace

#pragma GCC visibility push(default)
extern "C" {

int open(const char* path, int flags, ...) {
  if (std::string_view{path} == "/dev/video77") {
    const std::scoped_lock lock{mutex};
    const int descriptor = memfd_create("stand-in webcam", MFD_CLOEXEC);
    // A second user may ask what the device is, while the first goes on streaming.
    if (!driver.is_streaming) driver = {descriptor};
    return descriptor;
  }
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  return openat(AT_FDCWD, path, flags, mode);
}

int ioctl(int descriptor, unsigned long request, ...) noexcept {
  std::va_list rest;
  va_start(rest, request);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  if (_IOC_TYPE(request) != 'V') {
    return reinterpret_cast<decltype(&ioctl)>(dlsym(RTLD_NEXT, "ioctl"))(descriptor, request,
                                                                         argument);
  }
  const std::scoped_lock lock{mutex};
  errno = driver.control(request, argument);
  return errno == 0 ? 0 : -1;
}

} // extern "C"
#pragma GCC visibility pop
