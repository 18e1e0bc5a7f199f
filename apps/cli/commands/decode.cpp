#include "commands/commands.hpp"
#include "output/writer.hpp"
#include "signals.hpp"

#include <fmt/core.h>

namespace mjpegcl::cli {
namespace {

/// Decodes the input and writes its frames. Whatever ends the run, the frames before that point are
/// written completely.
void decode_all(Input& input, Decoder& decoder, Writer& writer, const Settings& settings,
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
        throw std::runtime_error{Fault{*decoded}.describe()};
      summary.add(*decoded);
      if (frame.status != Status::failed) writer.write(std::move(frame), origin);
      progress.advance();
    }
  } catch (const PipeClosed&) {
    throw;
  } catch (...) {
    print_to_stderr(summary.describe_faults(input.info().name, "mjpegcl: "));
    writer.finish(0);
    throw;
  }
  writer.finish(input.timeline() ? input.timeline()->length() : 0);
}

/// Returns a line for each way in which raw video or y4m differs from its input.
std::vector<std::string> deviations(const Timeline& timeline, const Alterations& alterations) {
  std::vector<std::string> lines;
  if (timeline.shortened_gaps() != 0) {
    lines.push_back(fmt::format("gaps in time that were shortened: {}; --max-gap fills longer ones",
                                timeline.shortened_gaps()));
  }
  if (timeline.clock_resets() != 0) {
    lines.push_back(fmt::format("places where the time goes back, and the output just goes on: {}",
                                timeline.clock_resets()));
  }
  if (alterations.made_grey != 0) {
    lines.push_back(fmt::format("colour frames that were written in grey, as the video begins: {}; "
                                "-p yuv420p keeps their colour",
                                alterations.made_grey));
  }
  return lines;
}

/// Describes an output that has become longer than its input, because its rate is too low. That
/// happens only with a live input, whose rate is estimated from its first frames.
std::optional<std::string> describe_lateness(const Timeline& timeline, double rate) {
  const double length = static_cast<double>(timeline.length()) / rate;
  if (timeline.lateness() < std::max({0.25, 2 / rate, length / 50})) return {};
  return fmt::format("its frames came faster than they did at first, so the output is {:.1f} s "
                     "longer than the input; record it to a file to have the exact time",
                     timeline.lateness());
}

/// Prints how the output differs from the input in length or colour. Returns false if it does.
bool report_deviations(const Input& input, const Alterations& alterations) {
  if (alterations.pictures == 0) return true;
  const Timeline& timeline = input.timeline().value();
  std::vector<std::string> lines = deviations(timeline, alterations);
  const auto lateness = describe_lateness(timeline, input.slot_rate());
  if (lateness && input.info().is_live) lines.push_back(*lateness);
  for (const std::string& line : lines)
    print_to_stderr(fmt::format("mjpegcl: {}: {}\n", input.info().name, line));
  return lines.empty();
}

std::string closing_line(const Summary& summary, const Alterations& alterations, Seconds elapsed,
                         const Decoder& decoder) {
  const auto counted = [](std::uint64_t count, std::string_view thing) {
    return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
  };
  std::string line = counted(summary.decoded(), "frame");
  if (summary.fault_count != 0) {
    line += fmt::format(" ({} damaged; {} more failed{})", summary.damaged, summary.failed,
                        summary.describe_missing());
  }
  // Asking the decoder for its device would open one, after a job that was too short to need it.
  const bool used_kernels = summary.routes.libjpeg < summary.decoded();
  line +=
      fmt::format(" in {:.2f} s, {:.0f} frames/s, on {}; routes: {}", elapsed.count(),
                  static_cast<double>(summary.decoded()) / elapsed.count(),
                  used_kernels ? describe_device(decoder) : "the CPU", summary.routes.describe());
  if (alterations.slots > alterations.pictures)
    line += "; " + counted(alterations.slots - alterations.pictures, "repeat") + " to keep time";
  if (alterations.converted != 0)
    line += "; " + counted(alterations.converted, "frame") + " converted to match the rest";
  return line + (caught_signal() != 0 ? "; interrupted\n" : "\n");
}

} // namespace

ExitStatus decode(Settings settings) {
  resolve_output_settings(settings);
  auto [input, decoder] = open_concurrently(settings);
  const Target target{settings, input.info()};
  const auto writer = make_writer(target);

  Summary summary;
  const auto began = Clock::now();
  decode_all(input, decoder, *writer, settings, summary);
  const Seconds elapsed = Clock::now() - began;

  print_to_stderr(summary.describe_faults(input.info().name, "mjpegcl: "));
  const bool is_faithful = report_deviations(input, writer->alterations());
  if (caught_signal() != 0 && summary.decoded() == 0) return exit_failed;
  require_frames(summary, input);
  if (!settings.quiet)
    print_to_stderr(closing_line(summary, writer->alterations(), elapsed, decoder));
  if (!is_faithful) return settings.strict ? exit_failed : exit_damaged;
  return summary.exit_status();
}

} // namespace mjpegcl::cli
