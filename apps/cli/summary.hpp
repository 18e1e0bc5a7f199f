// What a run tells of its frames.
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

struct Fault {
  Origin origin;
  Status status;
  std::string reason;

  /// "clip.avi: frame 7 (byte 123456) is damaged: the scan ends early"
  [[nodiscard]] std::string describe() const;
};

struct Summary {
  static constexpr std::size_t most_faults_kept = 100;

  std::uint64_t clean = 0;
  std::uint64_t damaged = 0;
  std::uint64_t failed = 0;
  std::uint64_t missing = 0; ///< Listed by the container, and not in it.
  RouteCounts routes{};      ///< Of the frames that have pixels.
  std::vector<Fault> faults{};

  void add(const Decoded& decoded);

  [[nodiscard]] std::uint64_t decoded() const { return clean + damaged; }
  [[nodiscard]] std::uint64_t frames() const { return decoded() + failed; }
  [[nodiscard]] ExitStatus exit_status() const;
  /// A line for each of the first few faults, each after `prefix`.
  [[nodiscard]] std::string describe_faults(std::string_view name, std::string_view prefix) const;
};

/// Throws the reason why no frame of `input` was decoded, if none was.
void require_frames(const Summary& summary, const Input& input);

std::string describe_device(const Decoder& decoder);

/// Writes to standard error, where a failure is no reason to stop.
void tell(std::string_view text);

/// A line on standard error, if that is a terminal. It is gone when this object is.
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
