// The cases of the matrix that are whole programs, reading a file and writing to /dev/null.
#include "commands/matrix_case.hpp"
#include "contenders/programs.hpp"
#include "runtime/resources.hpp"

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
  static std::size_t long_frames(const Clip& clip) {
    constexpr std::size_t pixels_for_a_core = 200'000'000;
    return std::max(pixels_for_a_core * runtime::usable_cores() / frame_pixels(clip), short_frames);
  }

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
  /// Peers that work on few cores. They get a shorter file, since their start takes no time.
  std::map<std::string, Invocation> slow_peers{};
  std::size_t frames = 0; ///< Zero: a long file.
  bool into_pipe = false;
};

Case program_case(std::string title, const std::shared_ptr<Files>& files,
                  const std::string& container, const Programs& programs) {
  return racing_case(std::move(title), [=](const Clip& clip) {
    const auto job = [&](const Invocation& command, std::size_t frames) {
      return ProgramJob{.timed = command(files->file(clip, frames, container)),
                        .frames = frames,
                        .into_pipe = programs.into_pipe};
    };
    const std::size_t frames = programs.frames > 0 ? programs.frames : Files::long_frames(clip);
    ProgramJob ours = job(programs.ours, frames);
    if (programs.reference) {
      const std::string sample = files->file(clip, Files::short_frames, container);
      ours.sample = programs.ours(sample);
      ours.reference = programs.reference(sample);
    }
    std::vector<Entry> entries{{program_candidate(programs.name, Side::ours, ours)}};
    for (const auto& [peer, command] : programs.peers)
      entries.push_back({program_candidate(peer, Side::peer, job(command, frames))});
    const std::size_t fewer =
        std::max(frames / runtime::usable_cores(), std::min(frames, Files::short_frames));
    for (const auto& [peer, command] : programs.slow_peers)
      entries.push_back({program_candidate(peer, Side::peer, job(command, fewer))});
    return entries;
  });
}

/// `mjpegcl decode` beside its own libjpeg route, and the ffmpeg command where there is one.
Programs cli_programs(const std::string& cli, const Options& options, const Command& output,
                      const Command& ffmpeg_output) {
  const auto decode = [=](const Command& how) -> Invocation {
    return [=](const std::string& input) {
      return Command{cli, "decode", input, "-o", "-"} + output + how;
    };
  };
  const Invocation libjpeg = decode({"--route", "libjpeg"});
  Programs programs{"mjpegcl decode",
                    decode({"--device", options.device}),
                    output.back() == "null" ? nullptr : libjpeg,
                    {{"mjpegcl decode --route libjpeg", libjpeg}}};
  if (const auto ffmpeg = find_program("ffmpeg")) {
    programs.slow_peers["ffmpeg"] = [=](const std::string& input) {
      return Command{*ffmpeg, "-v", "error", "-i", input} + ffmpeg_output + Command{"-"};
    };
  }
  return programs;
}

/// Beside `dd`, which writes as many bytes and does nothing else. The ordinary clip is 4:2:0.
Case pipe_case(const std::shared_ptr<Files>& files, Programs programs, const std::string& dd) {
  return {"CLI, y4m into a pipe", [=](const Clip& clip, const Schedule& schedule) mutable {
            Command copy{dd, "if=/dev/zero", fmt::format("bs={}", frame_pixels(clip) * 3 / 2),
                         fmt::format("count={}", Files::long_frames(clip))};
            programs.peers = {{"dd", [=](const std::string& /*input*/) { return copy; }}};
            programs.slow_peers = {};
            programs.into_pipe = true;
            return program_case({}, files, "mjpeg", programs).measure(clip, schedule);
          }};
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

/// Nothing unless GStreamer has both elements. `size` is what the caps ask for, if anything.
std::optional<Programs> gstreamer_programs(const std::string& size) {
  const auto launch = find_program("gst-launch-1.0");
  if (!launch || !find_program("ffmpeg") || !has_element("mjpegcldec") || !has_element("jpegdec"))
    return {};
  const auto pipeline = [=](const Command& decoder) -> Invocation {
    return [=](const std::string& input) {
      return Command{*launch, "-q", "filesrc", "location=" + input, "!", "avidemux", "!"} +
             decoder + Command{"!", "video/x-raw,format=I420" + size, "!", "fdsink", "sync=false"};
    };
  };
  const Command jpegdec{"jpegdec", "idct-method=islow"};
  const Invocation peer = pipeline(size.empty() ? jpegdec : jpegdec + Command{"!", "videoscale"});
  // videoscale has another filter than Pillow's.
  return Programs{"mjpegcldec",
                  pipeline({"mjpegcldec"}),
                  size.empty() ? peer : nullptr,
                  {},
                  {{"jpegdec", peer}}};
}

} // namespace

std::vector<Case> program_format_cases(const Options& options) {
  const auto files = std::make_shared<Files>();
  std::vector<Case> cases;
  if (const auto cli = find_program("mjpegcl")) {
    const auto add = [&](const char* container, const char* format, const Command& ffmpeg_output) {
      cases.push_back(program_case(fmt::format("CLI, {} to {}", container, format), files,
                                   container,
                                   cli_programs(*cli, options, {"-f", format}, ffmpeg_output)));
    };
    add("mjpeg", "null", {"-f", "null"});
    add("mjpeg", "raw", {"-pix_fmt", "rgb24", "-f", "rawvideo"});
    add("mjpeg", "y4m", {"-f", "yuv4mpegpipe"});
    add("mjpeg", "ppm", {"-c:v", "ppm", "-f", "image2pipe"});
    add("mjpeg", "png", {"-c:v", "png", "-compression_level", "1", "-f", "image2pipe"});
    add("mjpeg", "framemd5", {"-pix_fmt", "rgb24", "-f", "framemd5"});
    for (const char* container : {"avi", "mov", "mkv"})
      if (find_program("ffmpeg")) add(container, "y4m", {"-f", "yuv4mpegpipe"});

    if (const auto dd = find_program("dd"))
      cases.push_back(pipe_case(files, cli_programs(*cli, options, {"-f", "y4m"}, {}), *dd));
  }
  if (const auto programs = gstreamer_programs(""))
    cases.push_back(program_case("GStreamer, avi to I420", files, "avi", *programs));
  return cases;
}

std::optional<Case> one_frame_case(const Options& options) {
  const auto cli = find_program("mjpegcl");
  if (!cli) return {};
  Programs still = cli_programs(*cli, options, {"-f", "ppm"}, {"-c:v", "ppm", "-f", "image2pipe"});
  still.frames = 1;
  if (const auto djpeg = find_program("djpeg"))
    still.peers = {{"djpeg", [=](const std::string& input) { return Command{*djpeg, input}; }}};
  return program_case("CLI, one frame to ppm", std::make_shared<Files>(), "mjpeg", still);
}

std::vector<Case> program_feature_cases(const Options& options) {
  const auto files = std::make_shared<Files>();
  std::vector<Case> cases;
  if (const auto cli = find_program("mjpegcl")) {
    const Command raw{"-pix_fmt", "rgb24", "-f", "rawvideo"};
    cases.push_back(
        program_case("CLI, resized to 128x72", files, "mjpeg",
                     cli_programs(*cli, options, {"--size", "128x72", "-f", "raw"},
                                  Command{"-vf", "scale=128:72:flags=bilinear"} + raw)));
    if (find_program("ffmpeg")) {
      cases.push_back(program_case(
          "CLI, every 20th frame of an avi", files, "avi",
          cli_programs(*cli, options, {"--every", "20", "-f", "raw"},
                       Command{"-vf", "select=not(mod(n\\,20))", "-vsync", "passthrough"} + raw)));
    }
  }
  if (const auto programs = gstreamer_programs(",width=128,height=72"))
    cases.push_back(program_case("GStreamer, resized to 128x72", files, "avi", *programs));
  return cases;
}

} // namespace mjpegcl::bench
