#include "input/live/webcam_device.hpp"

#include "input/address.hpp"

#include <climits>
#include <numeric>
#include <system_error>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace mjpegcl {
namespace input {

WebcamDevice::Descriptor::~Descriptor() {
  if (value >= 0) close(value);
}

WebcamDevice::WebcamDevice(const std::string& path)
    : name_{path}, descriptor_{open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)} {
  if (descriptor() < 0) fail(errno, "open it");
  v4l2_capability device{};
  control(VIDIOC_QUERYCAP, &device, "ask what it is");
  const bool states_own = (device.capabilities & V4L2_CAP_DEVICE_CAPS) != 0;
  constexpr std::uint32_t needed = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
  if (((states_own ? device.device_caps : device.capabilities) & needed) != needed) {
    fail(ErrorCode::unsupported,
         "it captures no video; a webcam often has a second device, just for its metadata");
  }
}

int WebcamDevice::try_control(unsigned long request, void* argument) const noexcept {
  return TEMP_FAILURE_RETRY(ioctl(descriptor(), request, argument)) == 0 ? 0 : errno;
}

void WebcamDevice::control(unsigned long request, void* argument, const char* purpose) const {
  if (const int error = try_control(request, argument); error != 0) fail(error, purpose);
}

void WebcamDevice::fail(ErrorCode code, const std::string& cause) const {
  throw Error{code, name_ + ": " + cause};
}

void WebcamDevice::fail(int error, const char* purpose) const {
  if (error == ENODEV) fail(ErrorCode::hung_up, "it has been unplugged");
  if (error == EBUSY) fail(ErrorCode::io, "another program is using it");
  fail(ErrorCode::io,
       std::string{"cannot "} + purpose + ": " + std::generic_category().message(error));
}

std::uint32_t WebcamDevice::jpeg_format() const {
  v4l2_fmtdesc format{};
  format.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
  for (; try_control(VIDIOC_ENUM_FMT, &format) == 0; ++format.index) {
    const std::uint32_t code = format.pixelformat;
    if (code == V4L2_PIX_FMT_MJPEG || code == V4L2_PIX_FMT_JPEG) return code;
  }
  fail(ErrorCode::unsupported, "it has no MJPEG mode");
}

/// If the device states a range of sizes or rates, only the two ends of the range are listed.
std::vector<WebcamMode> WebcamDevice::modes() const {
  std::vector<WebcamMode> modes;
  v4l2_frmsizeenum sizes{};
  sizes.pixel_format = jpeg_format();
  const auto add = [&](std::uint32_t width, std::uint32_t height) {
    const Size size{static_cast<int>(width), static_cast<int>(height)};
    const std::vector<Ratio> rates = rates_at(sizes.pixel_format, size);
    if (rates.empty()) modes.push_back({size, {}});
    for (const Ratio rate : rates) modes.push_back({size, rate});
  };
  for (; try_control(VIDIOC_ENUM_FRAMESIZES, &sizes) == 0; ++sizes.index) {
    if (sizes.type == V4L2_FRMSIZE_TYPE_DISCRETE) {
      add(sizes.discrete.width, sizes.discrete.height);
    } else {
      add(sizes.stepwise.min_width, sizes.stepwise.min_height);
      add(sizes.stepwise.max_width, sizes.stepwise.max_height);
      break;
    }
  }
  return modes;
}

std::vector<Ratio> WebcamDevice::rates_at(std::uint32_t format, Size size) const {
  std::vector<Ratio> rates;
  const auto add = [&](v4l2_fract interval) {
    if (const std::optional<Ratio> rate = rate_of(interval)) rates.push_back(*rate);
  };
  v4l2_frmivalenum intervals{};
  intervals.pixel_format = format;
  intervals.width = size.width;
  intervals.height = size.height;
  for (; try_control(VIDIOC_ENUM_FRAMEINTERVALS, &intervals) == 0; ++intervals.index) {
    if (intervals.type == V4L2_FRMIVAL_TYPE_DISCRETE) {
      add(intervals.discrete);
    } else {
      add(intervals.stepwise.min);
      add(intervals.stepwise.max);
      break;
    }
  }
  return rates;
}

std::optional<Ratio> rate_of(v4l2_fract interval) {
  const auto [seconds, frames] = interval;
  if (seconds == 0 || frames == 0 || seconds > INT_MAX || frames > INT_MAX) return std::nullopt;
  const std::uint32_t common = std::gcd(seconds, frames);
  return Ratio{static_cast<int>(frames / common), static_cast<int>(seconds / common)};
}

} // namespace input

std::vector<WebcamMode> webcam_modes(const std::string& input) {
  if (input::kind_of(input) != input::NameKind::webcam) return {};
  return input::WebcamDevice{input}.modes();
}

} // namespace mjpegcl
