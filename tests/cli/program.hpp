// Runs the real mjpegcl.
#pragma once

#include "input/files.hpp"

#include <mjpegcl/frame.hpp>

namespace mjpegcl::test {

struct Outcome {
  int status = 0; ///< 128 and the signal, if it died of one.
  std::string out;
  std::string err;
};

/// A shell script in which $mjpegcl is the program, with pipes to its input and output.
class Script {
public:
  explicit Script(const std::string& text);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  void send(std::string_view bytes) const;
  /// Waits for `count` bytes of its output; fewer come only at the end.
  [[nodiscard]] std::string receive(std::size_t count) const;
  void signal(int number) const;
  void close_input();
  void close_output();
  Outcome wait();

private:
  int process_ = 0;
  int input_ = -1;
  int output_ = -1;
};

Outcome run(const std::string& arguments);

/// `mjpegcl decode` on the libjpeg route, which starts at once. Only the route differs.
std::string decode_command(const std::string& arguments);
Outcome decode(const std::string& arguments);

/// What libjpeg-turbo makes of `frame`, plane after plane.
std::string pixels(const std::string& frame, const Options& options = {});

/// Its scan ends early.
std::string damaged(const std::string& frame);
/// It has lost its SOI.
std::string lost(const std::string& frame);

MATCHER_P2(Exits, status, message, "") {
  *result_listener << "status " << arg.status << ", saying: " << arg.err;
  return arg.status == status && arg.err.find(message) != std::string::npos;
}

inline void PrintTo(const Outcome& outcome, std::ostream* stream) {
  *stream << outcome.out.size() << " bytes of output";
}

} // namespace mjpegcl::test
