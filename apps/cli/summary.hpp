// What a run reports about its frames.
#pragma once

#include "feed.hpp"

namespace mjpegcl::cli {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct RouteCounts {
  std::uint64_t host = 0;
  std::uint64_t device = 0;
  std::uint64_t libjpeg = 0;

  /// "host 141, libjpeg 2"
  [[nodiscard]] std::string describe() const;
};

/// A frame that is not clean, or a run of frames that are missing.
struct Fault {
  explicit Fault(const Decoded& decoded);

  /// "damaged", "failed" or "missing".
  [[nodiscard]] std::string_view verdict() const;
  /// "clip.avi: frame 7 (byte 123456, 0.280 s) is damaged: the scan ends early"
  [[nodiscard]] std::string describe() const;

  Origin origin;
  Status status;
  std::uint64_t missing_frames;
  std::string reason;
};

struct Summary {
  /// If false, the first 100 faults are kept, and the first ten described.
  bool lists_all_faults = false;

  std::uint64_t clean = 0;
  std::uint64_t damaged = 0;
  std::uint64_t failed = 0;
  /// Frames that the input holds or lists, but that cannot be read from it.
  std::uint64_t missing = 0;
  RouteCounts routes{}; ///< Counts only the frames that have pixels.
  std::vector<Fault> faults{};
  std::uint64_t fault_count = 0;

  void add(const Decoded& decoded);

  [[nodiscard]] std::uint64_t decoded() const { return clean + damaged; }
  [[nodiscard]] std::uint64_t frames() const { return decoded() + failed; }
  [[nodiscard]] ExitStatus exit_status() const;
  /// A line for each of the first few faults, each after `prefix`.
  [[nodiscard]] std::string describe_faults(std::string_view name, std::string_view prefix) const;
  /// ", 3 missing", or nothing.
  [[nodiscard]] std::string describe_missing() const;
};

/// Throws the reason why no frame of `input` was decoded, if none was.
void require_frames(const Summary& summary, const Input& input);

std::string describe_device(const Decoder& decoder);

/// Writes to standard error, and ignores any failure.
void print_to_stderr(std::string_view text);

/// Shows a progress line on standard error, if that is a terminal. The destructor erases it.
class Progress {
public:
  Progress(bool is_wanted, std::optional<std::uint64_t> total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void advance();
  void clear();

private:
  bool is_on_;
  std::optional<std::uint64_t> total_;
  std::uint64_t frames_ = 0;
  Clock::time_point began_ = Clock::now();
  Clock::time_point shown_ = began_;
  bool is_visible_ = false;
};

} // namespace mjpegcl::cli
