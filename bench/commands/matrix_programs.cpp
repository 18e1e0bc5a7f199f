// The cases of the matrix that are whole programs, reading a file and writing to /dev/null.
#include "commands/matrix_case.hpp"
#include "contenders/programs.hpp"
#include "measure/threads.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

namespace mjpegcl::bench {
namespace {

Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

/// The clip on disk, long for timing and short for checking. Each file is made when first needed.
class Files {
public:
  static constexpr std::size_t short_frames = 8;
  /// A second's work for libjpeg-turbo, roughly, on any machine.
  static std::size_t long_frames() { return 128 * static_cast<std::size_t>(core_count()); }

  std::string file(const Clip& clip, std::size_t frames, const std::string& container) {
    std::string raw = folder_ / fmt::format("{}.mjpeg", frames);
    if (made_.insert(raw).second) save_clip(clip, frames, raw);
    std::string wrapped = folder_ / fmt::format("{}.{}", frames, container);
    if (made_.insert(wrapped).second)
      run_program(
          {find_program("ffmpeg").value(), "-f", "mjpeg", "-i", raw, "-c", "copy", wrapped});
    return wrapped;
  }

private:
  TemporaryFolder folder_;
  std::set<std::string> made_;
};

/// The command for an input file.
using Invocation = std::function<Command(const std::string& input)>;

struct Programs {
  std::string name;
  Invocation ours;
  Invocation reference; ///< Writes what `ours` must. Null if there is nothing to compare.
  std::map<std::string, Invocation> peers;
};

Case program_case(std::string title, const std::shared_ptr<Files>& files,
                  const std::string& container, const Programs& programs) {
  return {std::move(title), [=](const Clip& clip) {
            const std::size_t frames = Files::long_frames();
            const std::string input = files->file(clip, frames, container);
            const std::string sample = files->file(clip, Files::short_frames, container);
            ProgramJob ours{programs.ours(input), frames};
            if (programs.reference) {
              ours.sample = programs.ours(sample);
              ours.reference = programs.reference(sample);
            }
            std::vector<Entry> entries{{program_candidate(programs.name, Side::ours, ours)}};
            for (const auto& [peer, command] : programs.peers)
              entries.push_back({program_candidate(peer, Side::peer, {command(input), frames})});
            return entries;
          }};
}

/// Beside its own libjpeg route, and the ffmpeg command where there is one.
Programs cli_programs(const std::string& cli, const Options& options, const std::string& format,
                      const Command& ffmpeg_output) {
  const auto decode = [=](const Command& how) -> Invocation {
    return [=](const std::string& input) {
      return Command{cli, "decode", input, "-o", "-", "-f", format} + how;
    };
  };
  const Invocation libjpeg = decode({"--route", "libjpeg"});
  Programs programs{"mjpegcl decode",
                    decode({"--device", options.device}),
                    format == "null" ? nullptr : libjpeg,
                    {{"mjpegcl decode --route libjpeg", libjpeg}}};
  if (const auto ffmpeg = find_program("ffmpeg")) {
    programs.peers["ffmpeg"] = [=](const std::string& input) {
      return Command{*ffmpeg, "-v", "error", "-i", input} + ffmpeg_output + Command{"-"};
    };
  }
  return programs;
}

bool has_element(const std::string& element) {
  const auto inspect = find_program("gst-inspect-1.0");
  try {
    // Not --exists, which also wants a plugin's version to be at least GStreamer's own.
    if (inspect) run_program({*inspect, element});
  } catch (const std::runtime_error&) {
    return false;
  }
  return inspect.has_value();
}

Programs gstreamer_programs(const std::string& launch) {
  const auto pipeline = [=](const Command& decoder) -> Invocation {
    return [=](const std::string& input) {
      return Command{launch, "-q", "filesrc", "location=" + input, "!", "avidemux", "!"} + decoder +
             Command{"!", "video/x-raw,format=I420", "!", "fdsink", "sync=false"};
    };
  };
  const Invocation jpegdec = pipeline({"jpegdec", "idct-method=islow"});
  return {"mjpegcldec", pipeline({"mjpegcldec"}), jpegdec, {{"jpegdec", jpegdec}}};
}

} // namespace

std::vector<Case> program_cases(const Options& options) {
  const auto files = std::make_shared<Files>();
  const bool can_wrap = find_program("ffmpeg").has_value();
  std::vector<Case> cases;

  if (const auto cli = find_program("mjpegcl")) {
    const auto add = [&](const char* container, const char* format, const Command& ffmpeg_output) {
      cases.push_back(program_case(fmt::format("CLI, {} to {}", container, format), files,
                                   container, cli_programs(*cli, options, format, ffmpeg_output)));
    };
    add("mjpeg", "null", {"-f", "null"});
    add("mjpeg", "raw", {"-pix_fmt", "rgb24", "-f", "rawvideo"});
    add("mjpeg", "y4m", {"-f", "yuv4mpegpipe"});
    add("mjpeg", "ppm", {"-c:v", "ppm", "-f", "image2pipe"});
    add("mjpeg", "png", {"-c:v", "png", "-compression_level", "1", "-f", "image2pipe"});
    add("mjpeg", "framemd5", {"-pix_fmt", "rgb24", "-f", "framemd5"});
    for (const char* container : {"avi", "mov", "mkv"})
      if (can_wrap) add(container, "y4m", {"-f", "yuv4mpegpipe"});
  }

  const auto launch = find_program("gst-launch-1.0");
  if (launch && can_wrap && has_element("mjpegcldec") && has_element("jpegdec"))
    cases.push_back(
        program_case("GStreamer, avi to I420", files, "avi", gstreamer_programs(*launch)));
  return cases;
}

} // namespace mjpegcl::bench
