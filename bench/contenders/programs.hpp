// Other programs as contenders. Their time is that of the whole process, start-up included.
#pragma once

#include "contenders/contender.hpp"

namespace mjpegcl::bench {

/// A program's path and its arguments. No shell reads them.
using Command = std::vector<std::string>;

/// Looks beside this program, and then on the PATH.
std::optional<std::string> find_program(const std::string& name);

/// Throws, with the last line of its standard error, unless it exits with 0.
void run_program(const Command& command, const std::filesystem::path& output = "/dev/null");

/// A new folder, removed with all that is in it when this is gone.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string operator/(const std::string& name) const { return (path_ / name).string(); }

private:
  std::filesystem::path path_;
};

struct ProgramJob {
  Command timed;
  std::size_t frames = 0; ///< That it decodes.
  /// Two commands that must write the same bytes: the program on a short clip, and libjpeg-turbo
  /// on it. Empty for a peer.
  Command sample{};
  Command reference{};
  bool into_pipe = false; ///< The timed command writes to a pipe that is drained, not to /dev/null.
};

Candidate program_candidate(std::string name, Side side, const ProgramJob& job);

} // namespace mjpegcl::bench
