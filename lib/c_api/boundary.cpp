#include "c_api/boundary.hpp"

#include <array>

namespace mjpegcl::c_api {
namespace {

static_assert(result_of(ErrorCode::none) == MJPEGCL_OK);
static_assert(result_of(ErrorCode::invalid_argument) == MJPEGCL_ERROR_INVALID_ARGUMENT);
static_assert(result_of(ErrorCode::invalid_data) == MJPEGCL_ERROR_INVALID_DATA);
static_assert(result_of(ErrorCode::unsupported) == MJPEGCL_ERROR_UNSUPPORTED);
static_assert(result_of(ErrorCode::limit_exceeded) == MJPEGCL_ERROR_LIMIT_EXCEEDED);
static_assert(result_of(ErrorCode::out_of_memory) == MJPEGCL_ERROR_OUT_OF_MEMORY);
static_assert(result_of(ErrorCode::frames_held) == MJPEGCL_ERROR_FRAMES_HELD);
static_assert(result_of(ErrorCode::no_device) == MJPEGCL_ERROR_NO_DEVICE);
static_assert(result_of(ErrorCode::device_failure) == MJPEGCL_ERROR_DEVICE_FAILURE);
static_assert(result_of(ErrorCode::io) == MJPEGCL_ERROR_IO);
static_assert(result_of(ErrorCode::frames_lost) == MJPEGCL_ERROR_FRAMES_LOST);
static_assert(result_of(ErrorCode::login_refused) == MJPEGCL_ERROR_LOGIN_REFUSED);
static_assert(result_of(ErrorCode::not_found) == MJPEGCL_ERROR_NOT_FOUND);
static_assert(result_of(ErrorCode::timed_out) == MJPEGCL_ERROR_TIMED_OUT);
static_assert(result_of(ErrorCode::hung_up) == MJPEGCL_ERROR_HUNG_UP);

/// Of a fixed size, so that a lack of memory can be reported too.
thread_local std::array<char, 2048> last_error{};

mjpegcl_result report(mjpegcl_result result, const char* message) {
  copy_text(message, last_error);
  return result;
}

} // namespace

mjpegcl_result report_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(result_of(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return report(MJPEGCL_ERROR_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return report(MJPEGCL_ERROR_SYSTEM, error.what());
  } catch (...) {
    return report(MJPEGCL_ERROR_SYSTEM, "a callback threw an exception");
  }
}

} // namespace mjpegcl::c_api

const char* mjpegcl_last_error() {
  return mjpegcl::c_api::last_error.data();
}
