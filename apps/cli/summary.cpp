#include "summary.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <utility>

#include <unistd.h>

namespace mjpegcl::cli {

std::string RouteCounts::describe() const {
  std::string text;
  for (const auto& [route, count] : {std::pair{Route::device, device}, std::pair{Route::host, host},
                                     std::pair{Route::libjpeg, libjpeg}}) {
    if (count != 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name(route), count);
  }
  return text;
}

Fault::Fault(const Decoded& decoded)
    : origin{decoded.origin}, status{decoded.frame.status},
      missing_frames{decoded.frame.lost_frames}, reason{decoded.frame.reason} {}

std::string_view Fault::verdict() const {
  return missing_frames != 0 ? "missing" : name(status);
}

std::string Fault::describe() const {
  const char* verb = missing_frames > 1 ? "are " : verdict() == "failed" ? "" : "is ";
  return fmt::format("{} {}{}: {}", origin.describe(std::max<std::uint64_t>(missing_frames, 1)),
                     verb, verdict(), reason);
}

void Summary::add(const Decoded& decoded) {
  const Frame& frame = decoded.frame;
  missing += frame.lost_frames;
  if (frame.lost_frames == 0)
    ++(frame.status == Status::clean ? clean : frame.status == Status::damaged ? damaged : failed);
  if (frame.status != Status::failed) {
    ++(frame.route == Route::host     ? routes.host
       : frame.route == Route::device ? routes.device
                                      : routes.libjpeg);
  }
  if (frame.status == Status::clean) return;
  constexpr std::size_t most_faults_kept = 100;
  if (++fault_count <= most_faults_kept || lists_all_faults) faults.emplace_back(decoded);
}

ExitStatus Summary::exit_status() const {
  if (decoded() == 0) return exit_failed;
  return damaged + failed + missing == 0 ? exit_clean : exit_damaged;
}

std::string Summary::describe_faults(std::string_view name, std::string_view prefix) const {
  const std::size_t shown =
      lists_all_faults ? faults.size() : std::min<std::size_t>(faults.size(), 10);
  std::string text;
  for (const Fault& fault : std::span{faults}.first(shown))
    text += fmt::format("{}{}\n", prefix, fault.describe());
  if (fault_count > shown) {
    text += fmt::format("{}{}: and {} more; in all {} damaged and {} failed{}\n", prefix, name,
                        fault_count - shown, damaged, failed, describe_missing());
  }
  return text;
}

std::string Summary::describe_missing() const {
  return missing != 0 ? fmt::format(", {} missing", missing) : "";
}

void require_frames(const Summary& summary, const Input& input) {
  if (summary.decoded() != 0) return;
  const std::string cause =
      summary.failed + summary.missing != 0 ? "no frame could be decoded"
      : input.selection().start || input.selection().end
          ? "it has no frame between --start and --end"
          : fmt::format("--skip passes over all of its {} frames", input.frames_read());
  throw std::runtime_error{input.info().name + ": " + cause};
}

std::string describe_device(const Decoder& decoder) {
  const auto device = decoder.configuration().device;
  return device ? device->name : "the CPU, without OpenCL";
}

void print_to_stderr(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

Progress::Progress(bool is_wanted, std::optional<std::uint64_t> total)
    : is_on_{is_wanted && isatty(STDERR_FILENO) != 0}, total_{total} {}

void Progress::advance() {
  if (!is_on_) return;
  ++frames_;
  const auto now = Clock::now();
  if (now - shown_ < std::chrono::milliseconds{200}) return;
  shown_ = now;
  is_visible_ = true;
  print_to_stderr(fmt::format("\r\033[K{}{} frames, {:.0f} frames/s", frames_,
                              total_ ? fmt::format(" of {}", *total_) : "",
                              static_cast<double>(frames_) / Seconds{now - began_}.count()));
}

void Progress::clear() {
  if (std::exchange(is_visible_, false)) print_to_stderr("\r\033[K");
}

} // namespace mjpegcl::cli
