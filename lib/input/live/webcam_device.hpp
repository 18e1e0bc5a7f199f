// A V4L2 capture device, as the kernel's "Video for Linux API" describes it.
#pragma once

#include <mjpegcl/reader.hpp>

#include <linux/videodev2.h>

namespace mjpegcl::input {

class WebcamDevice {
public:
  /// Throws Error unless the path is that of a device that captures video into mapped buffers.
  explicit WebcamDevice(const std::string& path);

  /// Returns zero, or the errno of the failure.
  int try_control(unsigned long request, void* argument) const noexcept;
  /// Throws Error, which says what the request was for, if it fails.
  void control(unsigned long request, void* argument, const char* purpose) const;
  [[noreturn]] void fail(ErrorCode code, const std::string& cause) const;
  [[noreturn]] void fail(int error, const char* purpose) const;

  /// The code of its JPEG format. Throws Error if it has none.
  [[nodiscard]] std::uint32_t jpeg_format() const;
  [[nodiscard]] std::vector<WebcamMode> modes() const;

  [[nodiscard]] int descriptor() const { return descriptor_.value; }
  [[nodiscard]] const std::string& name() const { return name_; }

private:
  struct Descriptor {
    explicit Descriptor(int opened) : value{opened} {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int value;
  };

  [[nodiscard]] std::vector<Ratio> rates_at(std::uint32_t format, Size size) const;

  std::string name_;
  Descriptor descriptor_;
};

/// V4L2 states the time from one frame to the next. Unset if that makes no sense.
std::optional<Ratio> rate_of(v4l2_fract interval);

} // namespace mjpegcl::input
