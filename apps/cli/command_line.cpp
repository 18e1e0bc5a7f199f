#include "settings.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <regex>

namespace mjpegcl::cli {
namespace {

template <typename Value>
using Choices = std::vector<std::pair<std::string, Value>>;

template <typename Value>
Choices<Value> named(std::initializer_list<Value> values) {
  Choices<Value> choices;
  for (const Value value : values) choices.emplace_back(name(value), value);
  return choices;
}

template <typename Target, typename Value>
CLI::Option* add_choice(CLI::App& app, const std::string& flags, Target& target,
                        const Choices<Value>& choices, const std::string& help) {
  const auto store = [&target, choices](const std::string& word) {
    target = std::ranges::find(choices, word, &Choices<Value>::value_type::first)->second;
  };
  CLI::IsMember is_choice{choices};
  const std::string words = is_choice.get_description();
  return app.add_option_function<std::string>(flags, store, help)
      ->check(is_choice.description(""))
      ->type_name(words);
}

/// Adds an option whose text must match `pattern`. `store` gets the match.
template <typename Store>
void add_pattern(CLI::App& app, const std::string& flag, const std::string& form,
                 const char* pattern, const std::string& help, Store store) {
  const auto parse = [=](const std::string& text) {
    std::smatch match;
    if (!std::regex_match(text, match, std::regex{pattern}) || !store(match))
      throw CLI::ValidationError{flag, "expected " + form + ", not " + text};
  };
  app.add_option_function<std::string>(flag, parse, help)->type_name(form);
}

template <typename Target>
void add_count(CLI::App& app, const std::string& flag, Target& target, const std::string& help,
               std::int64_t least = 1, std::int64_t most = INT_MAX) {
  // CLI11 would take the 00120 of frame00120.png for an octal number.
  const auto without_leading_zeros = [](const std::string& text) {
    return std::regex_replace(text, std::regex{"^0+(?=\\d)"}, "");
  };
  app.add_option(flag, target, help)
      ->transform(without_leading_zeros)
      ->check(CLI::Range(least, most).description(""))
      ->type_name("N");
}

void add_size(CLI::App& app, const std::string& flag, std::size_t& size, const std::string& help) {
  app.add_option(flag, size, help)
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
}

void add_rate(CLI::App& app, const std::string& flag, std::optional<Ratio>& rate,
              const std::string& help) {
  add_pattern(app, flag, "RATE", R"((\d{1,6})(?:/(\d{1,6})|\.(\d{1,3}))?)", help,
              [&](const std::smatch& match) {
                const int numerator = std::stoi(match.str(1) + match.str(3));
                const int denominator = std::stoi(
                    match[2].matched ? match.str(2) : "1" + std::string(match.length(3), '0'));
                if (numerator == 0 || denominator == 0) return false;
                const int common = std::gcd(numerator, denominator);
                rate = {numerator / common, denominator / common};
                return true;
              });
}

/// Seconds, or minutes and seconds, or hours too.
void add_time(CLI::App& app, const std::string& flag, std::optional<double>& seconds,
              const std::string& help) {
  add_pattern(
      app, flag, "TIME", R"((?:(?:(\d{1,6}):)?(\d{1,6}):)?(\d{1,9}(?:\.\d{1,9})?|\.\d{1,9}))", help,
      [&](const std::smatch& match) {
        const auto part = [&](int at) { return match[at].matched ? std::stod(match[at]) : 0; };
        seconds = (part(1) * 60 + part(2)) * 60 + part(3);
        return (!match[2].matched || part(3) < 60) && (!match[1].matched || part(2) < 60);
      });
}

void add_duration(CLI::App& app, const std::string& flag, std::chrono::milliseconds& duration,
                  const std::string& help) {
  app.add_option_function<double>(
         flag,
         [&](double seconds) {
           duration = std::chrono::milliseconds{std::llround(seconds * 1000)};
         },
         help)
      ->check(CLI::Range(0.001, 1e6).description(""))
      ->type_name("SECONDS");
}

void add_camera_options(CLI::App& app, ReaderOptions& reader) {
  add_duration(app, "--timeout", reader.timeout,
               "How long a camera may go without sending a frame (10)");
  app.add_flag("--reconnect", reader.reconnect,
               "Go on after a camera hangs up, stalls or is not there");
  add_duration(app, "--snapshot-interval", reader.snapshot_interval,
               "The address gives one picture; ask for it this often");
  add_pattern(app, "--webcam-size", "WxH", R"((\d{1,6})x(\d{1,6}))",
              "One that `mjpegcl info /dev/video0` lists", [&](const std::smatch& match) {
                reader.webcam.size = {std::stoi(match[1]), std::stoi(match[2])};
                return true;
              });
  add_rate(app, "--webcam-rate", reader.webcam.rate, "Likewise, in frames a second");
}

void add_input_options(CLI::App& app, Settings& settings) {
  app.add_option("INPUT", settings.inputs,
                 "A file, a folder of JPEGs, - for a pipe, /dev/video0, or an http or rtsp address")
      ->required();
  add_choice(app, "--field-order", settings.reader.field_order,
             named({FieldOrder::progressive, FieldOrder::top_first, FieldOrder::bottom_first}),
             "Which of two fields comes first, whatever the container says");
  add_count(app, "--track", settings.reader.track,
            "Read this track, as `mjpegcl info` numbers them");
  app.add_flag("--recover", settings.reader.recover,
               "Ignore the container and take every JPEG, as for a recording that was killed");
  add_camera_options(app, settings.reader);

  Limits& limits = settings.decoder.limits;
  add_count(app, "--max-width", limits.max_width, "Refuse wider frames (16384)");
  add_count(app, "--max-height", limits.max_height, "Refuse taller frames (16384)");
  add_count(app, "--max-scans", limits.max_scans, "Refuse frames of more scans (256)");
  add_size(app, "--max-packet-bytes", limits.max_packet_bytes, "Refuse larger packets (256M)");
}

void add_decoder_options(CLI::App& app, Options& options) {
  app.add_option("--device", options.device, "auto, gpu, cpu, or a number from `mjpegcl devices`");
  add_choice(app, "--route", options.route,
             named({Route::automatic, Route::host, Route::device, Route::libjpeg}),
             "Where Huffman codes are read: device (GPU Huffman), host (CPU Huffman), or libjpeg "
             "for all on the CPU; the pixels are the same");
  add_count(app, "--threads", options.threads, "CPU threads (one a core)", 0, 1024);
  add_count(app, "--batch", options.batch, "The most frames in a batch", 0);
  add_size(app, "--memory-budget", options.memory_budget,
           "The most memory for the decoder's buffers, such as 256M");
  app.add_flag_callback(
      "-v,--verbose", [&] { options.log_level = LogLevel::info; }, "Say what the decoder chooses");
}

void add_picture_options(CLI::App& app, Settings& settings) {
  Options& options = settings.decoder;
  using enum PixelFormat;
  add_choice(app, "-p,--pixel-format", options.format,
             named({rgb24, bgr24, rgba, bgra, gray, yuv, nv12, yuv420p, rgb_planar}),
             "rgb24 unless the output needs another; yuv is the frame's own planes")
      ->each([&](const std::string&) { settings.has_pixel_format = true; });
  add_choice(app, "--scale", options.scale,
             Choices<int>{{"1", 1}, {"1/1", 1}, {"1/2", 2}, {"1/4", 4}, {"1/8", 8}},
             "Decode at a smaller size");
  add_pattern(app, "--crop", "WxH+X+Y", R"((\d{1,9})[x:](\d{1,9})[+:](\d{1,9})[+:](\d{1,9}))",
              "Keep this rectangle of the scaled, upright picture", [&](const std::smatch& match) {
                options.crop = {std::stoi(match[3]), std::stoi(match[4]), std::stoi(match[1]),
                                std::stoi(match[2])};
                return true;
              });
  add_pattern(app, "--size", "WxH", R"((\d{0,9})x(\d{0,9}))",
              "Resize to this; a side that is left out, as in 640x, keeps the aspect",
              [&](const std::smatch& match) {
                const auto side = [&](int at) {
                  return match.length(at) != 0 ? std::stoi(match[at]) : 0;
                };
                options.size = {side(1), side(2)};
                return options.size != Size{};
              });
  add_choice(app, "--fit", options.fit, named({Fit::stretch, Fit::pad, Fit::crop}),
             "How to reach a size of another aspect (stretch)");
  add_choice(app, "--filter", options.filter,
             named({Filter::bilinear, Filter::bicubic, Filter::box, Filter::lanczos}),
             "Pillow's filter to resize with (bilinear)");
  add_choice(app, "--matrix", options.matrix, named({ColorMatrix::bt601, ColorMatrix::bt709}),
             "Override the colour matrix that the container states");
  const auto ranges = named({Range::full, Range::limited});
  add_choice(app, "--input-range", options.input_range, ranges, "Override what the frames state");
  add_choice(app, "--output-range", options.output_range, ranges, "Convert gray and YUV to this");

  Selection& selection = settings.selection;
  add_time(app, "--start", selection.start,
           "Take frames from this time on, such as 83.5 or 1:23.5");
  add_time(app, "--end", selection.end, "Stop ahead of this time");
  add_count(app, "--skip", selection.skip, "Pass over the first N frames", 0, INT64_MAX);
  add_count(app, "--every", selection.every, "Take one frame in N");
  add_count(app, "--limit", selection.limit, "Stop after taking N frames");
}

void add_output_options(CLI::App& app, Settings& settings) {
  OutputSettings& output = settings.output;
  app.add_option("-o,--output", output.path, "A file, - for a pipe, or a pattern: frame%05d.png");
  using enum OutputFormat;
  add_choice(app, "-f,--format", output.format,
             Choices<OutputFormat>{{"raw", raw},
                                   {"y4m", y4m},
                                   {"ppm", ppm},
                                   {"png", png},
                                   {"framemd5", framemd5},
                                   {"jpeg", jpeg},
                                   {"mjpeg", mjpeg},
                                   {"null", null}},
             "By default, what the output's extension says");
  app.add_flag("-y,--overwrite", output.overwrite, "Replace existing files, but never an input");
  add_rate(app, "--fps", output.frame_rate,
           "The frame rate to state, such as 30, 12.5 or 30000/1001");
  app.add_option("--max-gap", output.longest_gap,
                 "Shorten a longer gap in time to this, in raw video and y4m (600)")
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->type_name("SECONDS");
  app.add_flag_callback(
      "--no-autorotate", [&] { output.turns_upright = false; },
      "Write images and y4m as they are stored, not upright");
  app.add_flag("--strict", settings.strict, "Stop at the first frame that is not clean");
  app.add_flag("-q,--quiet", settings.quiet, "Say nothing unless something is wrong");
}

constexpr std::string_view exit_statuses =
    "Exit status: 0 all frames clean, 2 some damaged or lost, 1 failure.";

/// The end of a command's help. The program's own help has the first example of each.
std::vector<std::string_view> examples_of(Command command) {
  switch (command) {
  case Command::decode:
    return {"decode camera.avi -o frame%05d.png",
            "decode camera.avi --start 1:30 --limit 1 -o still.jpg",
            "decode photos/ --size 320x -o thumbnail%d.png",
            "decode camera.avi -f y4m -o - | ffmpeg -i - camera.mp4"};
  case Command::compare: return {"compare camera.avi", "compare camera.avi --limit 100 --json"};
  case Command::check: return {"check archive/", "check camera.avi --all-faults"};
  case Command::info: return {"info camera.avi", "info /dev/video0"};
  case Command::devices: return {"devices"};
  }
  return {};
}

std::string footer(std::span<const std::string_view> examples) {
  std::string text = fmt::format("{}\n\nExamples:", exit_statuses);
  for (const std::string_view example : examples) text += fmt::format("\n  mjpegcl {}", example);
  return text;
}

void add_commands(CLI::App& app, Settings& settings) {
  std::vector<std::string_view> first_examples;
  const auto add = [&](Command command, const std::string& word, const std::string& help) {
    CLI::App* added = app.add_subcommand(word, help);
    added->footer(footer(examples_of(command)));
    first_examples.push_back(examples_of(command).front());
    added->callback([&settings, command] { settings.command = command; });
    if (command != Command::decode) added->add_flag("--json", settings.json, "Answer in JSON");
    if (command == Command::devices) return;
    if (command == Command::check)
      added->add_flag("--all-faults", settings.lists_all_faults,
                      "List every frame that is not clean");
    if (command == Command::decode) add_output_options(*added, settings);
    if (command == Command::decode || command == Command::compare)
      add_picture_options(*added, settings);
    add_decoder_options(*added, settings.decoder);
    add_input_options(*added, settings);
  };
  add(Command::decode, "decode",
      "Decode to raw video, y4m, images or checksums, or copy frames out");
  add(Command::compare, "compare", "Compare the pixels and the speed with libjpeg-turbo's");
  add(Command::check, "check", "Find the damaged and missing frames of each input, or in a folder");
  add(Command::info, "info", "Describe each input, and the route that its frames will take");
  add(Command::devices, "devices", "List the OpenCL devices");
  app.footer(footer(first_examples));
}

} // namespace

std::variant<Settings, ExitStatus> parse_command_line(int argc, const char* const* argv) {
  Settings settings;
  CLI::App app{"Decodes Motion JPEG on a GPU, to the same bytes as libjpeg-turbo.", "mjpegcl"};
  app.set_version_flag("--version",
                       fmt::format("mjpegcl {} (libjpeg-turbo {})", version(), libjpeg_version()));
  app.require_subcommand(1);
  add_commands(app, settings);
  app.failure_message([&](const CLI::App*, const CLI::Error& error) {
    if (argc <= 1) return app.help();
    std::string text = app.get_subcommands().empty()
                           ? "the first word must be decode, compare, check, info or devices"
                           : error.what();
    // It quotes what it could not place, which may be an address with a password.
    for (const std::string_view word : std::span{argv, argv + argc}) {
      if (const std::size_t at = text.find(word); at != text.npos && word != "-")
        text.replace(at, word.size(), display_name(word));
    }
    return fmt::format("mjpegcl: {}\nSee --help.\n", text);
  });
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_clean : exit_failed;
  }
  return settings;
}

} // namespace mjpegcl::cli
