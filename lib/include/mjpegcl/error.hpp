#pragma once

#include <mjpegcl/export.h>

#include <stdexcept>
#include <string>

namespace mjpegcl {

/// Why a call threw, or why a frame is not clean.
enum class ErrorCode {
  none,
  invalid_argument, ///< Options, a crop or a destination that cannot be met.
  invalid_data,     ///< No usable header, or a damaged scan.
  unsupported,      ///< A process that libjpeg-turbo cannot decode, or a foreign codec.
  limit_exceeded,   ///< Past one of Limits, or too large for the memory budget.
  out_of_memory,    ///< The host or the device refused an allocation.
  frames_held,      ///< Frames that the caller keeps fill the memory budget.
  no_device,        ///< The device or kernel route that was asked for is not there.
  device_failure,   ///< An OpenCL call failed.
  io,               ///< An input could not be opened or read, for a cause not named below.
  frames_lost,      ///< The input held frames here that could not be read: see Packet::loss.
  login_refused,    ///< A camera or server wants a login, or refuses the one that was given.
  not_found,        ///< A camera or server has nothing at that address.
  timed_out,        ///< A camera or server sent no frame within ReaderOptions::timeout.
  hung_up,          ///< A camera or server closed the connection before its answer was complete.
};

/// What the library throws. A bad frame never throws: it arrives with a Status.
class MJPEGCL_API Error : public std::runtime_error {
public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error{message}, code_{code} {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

private:
  ErrorCode code_;
};

} // namespace mjpegcl
