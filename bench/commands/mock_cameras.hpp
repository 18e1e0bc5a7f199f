#pragma once

#include "clips/clip.hpp"

#include <sys/types.h>

namespace mjpegcl::bench {

/// An http server on the loopback address that plays a clip, in a loop, to each client. It runs in
/// a child process, so that its CPU time, threads and memory are not counted as the decoder's.
class MockCameras {
public:
  /// It also raises the limit on open files, since each camera takes several.
  MockCameras(const Clip& clip, int frame_rate);
  MockCameras(const MockCameras&) = delete;
  MockCameras& operator=(const MockCameras&) = delete;
  ~MockCameras();

  [[nodiscard]] std::string address() const;

private:
  int port_ = 0;
  pid_t process_ = 0;
};

} // namespace mjpegcl::bench
