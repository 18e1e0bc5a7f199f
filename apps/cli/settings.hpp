// What the command line asks for.
#pragma once

#include <mjpegcl/reader.hpp>

#include <variant>

namespace mjpegcl::cli {

enum ExitStatus { exit_clean = 0, exit_failed = 1, exit_damaged = 2 };

enum class Command { decode, compare, check, info, devices };

enum class OutputFormat { raw, y4m, ppm, png, framemd5, jpeg, mjpeg, null };

struct Selection {
  std::uint64_t skip = 0;
  std::uint64_t every = 1;
  std::optional<std::uint64_t> limit{};
  // In seconds. A frame at `start` is taken, and one at `end` is not.
  std::optional<double> start{};
  std::optional<double> end{};

  [[nodiscard]] bool passes_over_frames() const { return skip > 0 || every > 1 || start; }
};

struct OutputSettings {
  std::string path{};
  std::optional<OutputFormat> format{};
  std::optional<Ratio> frame_rate{};
  std::optional<double> longest_gap{}; ///< In seconds.
  bool turns_upright = true;
  bool overwrite = false;
};

struct Settings {
  Command command = Command::decode;
  std::vector<std::string> inputs{};
  ReaderOptions reader{};
  Selection selection{};
  Options decoder{}; ///< Its format is the user's choice only if `has_pixel_format`.
  bool has_pixel_format = false;
  OutputSettings output{};
  bool needs_rate = false;      ///< The output states a frame rate, or is timed by one.
  bool keeps_originals = false; ///< The output copies the compressed frames.
  bool strict = false;
  bool lists_all_faults = false;
  bool json = false;
  bool quiet = false;
};

/// Sets up a decoder whose frames are wanted only for their statuses. It reads every Huffman code
/// at any scale, so the smallest picture finds the same damage. That picture takes the least time
/// and memory, and is left on the device.
inline void decode_for_status_only(Options& options) {
  options.scale = 8;
  options.format = PixelFormat::gray;
  options.memory = Memory::device;
}

/// Returns an exit status instead of settings if it has already printed the help, the version or a
/// usage error.
std::variant<Settings, ExitStatus> parse_command_line(int argc, const char* const* argv);

} // namespace mjpegcl::cli
