#include "contenders/library.hpp"

#include "contenders/pixels.hpp"

#include <fmt/core.h>

namespace mjpegcl::bench {

Setup setup_of(const Configuration& configuration) {
  return {configuration.threads, configuration.batch, configuration.batches_in_flight,
          configuration.peak_memory};
}

void RouteCounter::count(const Frame& frame) {
  const bool failed = frame.status == Status::failed;
  // A frame that is refused for its header has no size. One that has was refused for its output.
  const bool is_bad_input = frame.error == ErrorCode::invalid_data ||
                            (frame.error == ErrorCode::unsupported && frame.width == 0);
  if (failed && !is_bad_input)
    throw std::runtime_error{fmt::format("frame {} failed: {}", frame.index, frame.reason)};
  ++frames_;
  ++(failed ? failed_ : routes_[frame.route]);
}

std::string RouteCounter::strays(Route expected) const {
  std::string text;
  for (const auto& [route, frames] : routes_)
    if (route != expected)
      text += fmt::format("; {:.3g} % took the {} route", 100.0 * frames / frames_, name(route));
  if (failed_ > 0) text += fmt::format("; {:.3g} % failed", 100.0 * failed_ / frames_);
  return text;
}

LibraryContender::LibraryContender(const Clip& clip, const Options& options)
    : clip_{clip}, options_{options}, decoder_{options} {}

void LibraryContender::decode(std::size_t first, std::size_t count) {
  pump(
      decoder_, count, [&](std::size_t index) -> const Packet& { return packet(first + index); },
      [&](const Frame& frame) {
        for (std::size_t number = 0; number < frame.output_count(); ++number)
          tally_.count(frame.output(number));
      });
}

std::string LibraryContender::verify() {
  const Configuration configuration = decoder_.configuration();
  const SpotCheck spot{clip_.packets.size(),
                       static_cast<std::size_t>(configuration.max_frames_in_flight)};
  ExactnessCheck check{options_};
  const bool is_overwritten_soon = packet(0).destination != nullptr;
  pump(
      decoder_, spot.run,
      [&](std::size_t index) {
        Packet tagged = packet(index);
        tagged.tag = index;
        return tagged;
      },
      [&](Frame frame) {
        if (const std::size_t index = frame.tag; spot.checks(index))
          check.add(std::move(frame), clip_[index]);
        if (is_overwritten_soon) check.finish();
      });
  check.finish();
  return "exact" + tally_.strays(configuration.route);
}

Candidate library_candidate(const Clip& clip, const Options& options) {
  return {options.route == Route::automatic ? "mjpegcl"
                                            : fmt::format("mjpegcl {}", name(options.route)),
          Side::ours,
          [&clip, options] { return std::make_unique<LibraryContender>(clip, options); }};
}

} // namespace mjpegcl::bench
