// What the users of libavformat share.
#pragma once

#include "input/byte_stream.hpp"

extern "C" {
#include <libavformat/avformat.h>
}

namespace mjpegcl::input {

class Dictionary {
public:
  Dictionary(std::initializer_list<std::pair<const char*, const char*>> entries);
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  ~Dictionary() { av_dict_free(&entries_); }

  AVDictionary** get() { return &entries_; }

private:
  AVDictionary* entries_ = nullptr;
};

/// Watches the calls into libavformat for one input: ends their waits, carries exceptions around
/// them, and turns their results into Errors.
class Supervisor {
public:
  Supervisor(std::string name, const ReaderOptions& options);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  /// Runs a call into libavformat, and throws what ended it from our side. Returns its result.
  template <typename Call>
  auto run(const Call& call) {
    const auto result = call();
    if (failure_) std::rethrow_exception(failure_);
    return result;
  }

  /// Runs our side of a callback from libavformat, which no exception may pass through.
  template <typename Call>
  auto serve(const Call& call) noexcept -> decltype(call()) {
    try {
      if (!failure_) return call();
    } catch (...) {
      failure_ = std::current_exception();
    }
    return AVERROR_EXIT;
  }

  /// Throws Error if `result` is one of libavformat's error codes.
  void check(std::int64_t result, std::string_view doing) const;

  [[nodiscard]] const std::string& name() const { return name_; }

private:
  std::string name_;
  std::exception_ptr failure_;
};

} // namespace mjpegcl::input
