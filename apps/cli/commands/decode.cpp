#include "commands/commands.hpp"
#include "output/writer.hpp"
#include "signals.hpp"

#include <fmt/core.h>

namespace mjpegcl::cli {
namespace {

/// Whatever ends the run, the frames ahead of it are written whole.
void transfer(Input& input, Decoder& decoder, Writer& writer, const Settings& settings,
              Summary& summary) {
  try {
    Progress progress{!settings.quiet, input.expected_frames()};
    Feed feed{decoder,
              {.supply = [&] { return input.next(); },
               .release_frames = [&] { writer.release_frames(); }}};
    while (auto decoded = feed.next()) {
      Frame& frame = decoded->frame;
      const Origin& origin = decoded->origin;
      if (settings.strict && frame.status != Status::clean)
        throw std::runtime_error{Fault{origin, frame.status, frame.reason}.describe()};
      summary.add(*decoded);
      if (frame.status != Status::failed) writer.write(std::move(frame), origin);
      progress.advance();
    }
  } catch (const PipeClosed&) {
    throw;
  } catch (...) {
    tell(summary.describe_faults(input.info().name, "mjpegcl: "));
    writer.finish(0);
    throw;
  }
  writer.finish(input.slots());
}

} // namespace

ExitStatus decode(Settings settings) {
  settle_output(settings);
  auto [input, decoder] = open_side_by_side(settings);
  const Target target{settings, input.info()};
  const auto writer = make_writer(target);

  Summary summary;
  const auto began = Clock::now();
  transfer(input, decoder, *writer, settings, summary);
  const Seconds elapsed = Clock::now() - began;

  summary.missing = input.missing_frames();
  tell(summary.describe_faults(input.info().name, "mjpegcl: "));
  const bool keeps_time = target.format == OutputFormat::raw || target.format == OutputFormat::y4m;
  if (keeps_time && input.shortened_gaps() != 0) {
    tell(fmt::format("mjpegcl: {}: gaps in time that were shortened to {} frames: {}\n",
                     input.info().name, Input::longest_gap, input.shortened_gaps()));
  }
  if (caught_signal() != 0 && summary.decoded() == 0) return exit_failed;
  require_frames(summary, input);
  if (!settings.quiet) {
    const std::uint64_t count = summary.decoded();
    const bool is_clean = summary.damaged + summary.failed == 0;
    tell(fmt::format(
        "{} frame{}{} in {:.2f} s, {:.0f} frames/s, on {}; routes: {}{}\n", count,
        count == 1 ? "" : "s",
        is_clean ? ""
                 : fmt::format(" ({} damaged; {} more failed)", summary.damaged, summary.failed),
        elapsed.count(), static_cast<double>(count) / elapsed.count(), describe_device(decoder),
        summary.routes.describe(), caught_signal() != 0 ? "; interrupted" : ""));
  }
  return settings.strict && summary.missing != 0 ? exit_failed : summary.exit_status();
}

} // namespace mjpegcl::cli
