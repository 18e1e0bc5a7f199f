#include "input/libav.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <array>
#include <utility>

namespace mjpegcl::input {

Dictionary::Dictionary(std::initializer_list<std::pair<const char*, const char*>> entries) {
  for (const auto& [key, value] : entries) {
    if (av_dict_set(&entries_, key, value, 0) < 0) throw std::bad_alloc{};
  }
}

Supervisor::Supervisor(std::string name, const ReaderOptions& options) : name_{std::move(name)} {
  if (options.silence_libavformat) av_log_set_level(AV_LOG_QUIET);
}

void Supervisor::check(std::int64_t result, std::string_view doing) const {
  if (result >= 0) return;
  std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
  av_strerror(static_cast<int>(result), cause.data(), cause.size());
  throw Error{result == AVERROR_INVALIDDATA ? ErrorCode::invalid_data : ErrorCode::io,
              name_ + ": cannot " + std::string{doing} + ": " + cause.data()};
}

} // namespace mjpegcl::input
