#include "commands/commands.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

namespace mjpegcl::bench {
namespace {

/// An option that takes the library's name for one of `values`.
template <class Value>
void add_choice(CLI::App& app, const std::string& flag, Value& value,
                std::initializer_list<Value> values, const std::string& help) {
  std::map<std::string, Value> by_name;
  for (const Value choice : values) by_name.emplace(name(choice), choice);
  app.add_option_function<std::string>(
         flag, [&value, by_name](const std::string& word) { value = by_name.at(word); }, help)
      ->check(CLI::IsMember(by_name))
      ->default_str(std::string{name(value)});
}

void add_list(CLI::App& app, const std::string& flag, std::set<std::string>& words,
              const std::set<std::string>& known, const std::string& help) {
  app.add_option(flag, words, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(known));
}

void add_size(CLI::App& app, const std::string& flag, std::size_t& bytes, const std::string& help) {
  app.add_option(flag, bytes, help)->transform(CLI::AsSizeValue{true})->option_text("SIZE");
}

void add_common_options(CLI::App& app, Settings& settings) {
  const CLI::Range positive{1, 1 << 20};
  app.add_option("--json", settings.json, "Write every sample to this file");
  app.add_option("--html", settings.html, "Write a page with charts to this file");
  app.add_option("--svg", settings.svg, "Write a chart of the rates to this file");
  app.add_option("--baseline", settings.baseline, "Compare with the JSON of an earlier run");
  app.add_option("--rounds", settings.schedule.rounds, "Timed rounds for each contender")
      ->check(positive);
  app.add_option_function<double>(
         "--seconds", [&](double seconds) { settings.schedule.round = Seconds{seconds}; },
         "The length of a round")
      ->check(CLI::Range(0.001, 3600.0));
  add_size(app, "--rotate", settings.rotation_bytes, "How much input to loop over (256MB)");

  using enum PixelFormat;
  Options& decoder = settings.decoder;
  app.add_option("--device", decoder.device, "auto, gpu, cpu or an index");
  add_choice(app, "-p,--format", decoder.format,
             {rgb24, bgr24, rgba, bgra, gray, yuv, nv12, yuv420p}, "Pixel format");
  app.add_option("--threads", decoder.threads, "mjpegcl's CPU threads")->check(positive);
  app.add_option("--batch", decoder.batch, "The most frames in its batches")->check(positive);
  app.add_option("--in-flight", decoder.tuning.batches_in_flight, "Its batches in flight")
      ->check(positive);
  app.add_option("--work-group", decoder.tuning.work_group_size, "Its IDCT's work-group size")
      ->check(positive);
  add_size(app, "--memory-budget", decoder.memory_budget, "Its memory budget, such as 256MB");
}

class CommandLine {
public:
  CommandLine() {
    add_common_options(app_, settings_);
    add_clips(app_);
    add_selection(app_, {"device", "host", "latency", "host-latency"});
    add_no_stages(app_);
    app_.add_option("--peer-setups", selection_.peer_setups,
                    "How many to try of each nvJPEG back end")
        ->check(CLI::Range(1, 4));
    app_.require_subcommand(0, 1);
    app_.footer("Examples:\n  mjpegcl-bench\n  mjpegcl-bench camera.avi --html run.html --json "
                "run.json\n  mjpegcl-bench camera.avi --baseline run.json");

    add_clips(
        command("ladder", "From a block a launch to batches overlapped", {2, 0.2}, run_ladder));
    command("transfers", "Pinned, pageable and mapped memory, and ways to wait", {4, 0.1},
            run_transfers);
    add_job(command("sweep", "Settings near the library's defaults", {2, 0.25}, run_sweep));
    add_job(command("memory", "Peak memory as the work grows", {1, 0.1}, run_memory));

    CLI::App& live = command("live", "CPU share of a stream of 30 frames a second", {3, 1},
                             [this](Session& session) { run_live(session, selection_); });
    add_clips(live);
    add_selection(live, {"device", "host"});
    live.preparse_callback([this](std::size_t) {
      settings_.schedule = {3, Seconds{1}};
      selection_.contenders = {"device", "libjpeg-1"};
    });

    CLI::App& cameras = command("cameras", "A wall of mock cameras on the loopback address", {5, 2},
                                [this](Session& session) { run_cameras(session, cameras_); });
    add_photographs(cameras);
    cameras.add_option("-n,--cameras", cameras_, "How many")->check(CLI::Range(1, 10'000));

    CLI::App& soak = command("soak", "A long run with damaged frames mixed in", {1, 1},
                             [this](Session& session) { run_soak(session, soak_); });
    add_job(soak);
    soak.add_option("-n,--frames", soak_.frames, "How many")->check(CLI::Range(1LL, 1LL << 40));
    soak.add_option("--damage", soak_.damage, "The share that is damaged")
        ->check(CLI::Range(0.0, 1.0));

    CLI::App& outputs =
        command("outputs", "Resized outputs, and several from each packet", {3, 0.3},
                [this](Session& session) { run_outputs(session, filter_, selection_.stages); });
    add_clips(outputs);
    add_route(outputs);
    add_filter(outputs);
    add_no_stages(outputs);

    CLI::App& conditions =
        command("conditions", "Few threads, little memory, damage and short jobs", {3, 0.4},
                [this](Session& session) { run_conditions(session, filter_); });
    add_job(conditions);
    add_filter(conditions);

    CLI::App& matrix =
        command("matrix", "Each feature and interface beside its best peer", {2, 0.15},
                [this](Session& session) { run_matrix(session, filter_); });
    add_photographs(matrix);
    add_filter(matrix);

    CLI::App& clips = *app_.add_subcommand("make-clips", "Make the standard clips");
    add_photographs(clips);
    clips.add_option("-o,--output", folder_, "The folder for them")->required();
    clips.add_option("-n,--frames", clip_frames_, "Frames in each")->check(CLI::Range(1, 100'000));
  }

  int run(int argc, char** argv) {
    CLI11_PARSE(app_, argc, argv);
    if (app_.got_subcommand("make-clips")) {
      make_clips(settings_.inputs, folder_, clip_frames_);
      return EXIT_SUCCESS;
    }
    using enum Session::Printing;
    Session session{settings_, app_.get_subcommands().empty() ? verdict_first : at_once};
    measure_(session);
    session.finish();
    return EXIT_SUCCESS;
  }

private:
  using Measure = std::function<void(Session&)>;

  CLI::App& command(const std::string& word, const std::string& help, std::pair<int, double> rounds,
                    const Measure& measure) {
    return *app_.add_subcommand(word, help)
                ->fallthrough()
                ->footer("The options of mjpegcl-bench --help, from --json to --memory-budget, "
                         "hold here too.")
                ->preparse_callback([this, rounds](std::size_t) {
                  settings_.schedule = {rounds.first, Seconds{rounds.second}};
                })
                ->callback([this, measure] { measure_ = measure; });
  }

  void add_clips(CLI::App& app) {
    app.add_option("clips", settings_.inputs, "MJPEG files; with none, a clip is made")
        ->check(CLI::ExistingFile);
  }

  void add_photographs(CLI::App& app) {
    app.add_option("photographs", settings_.inputs, "JPEG files; with none, pictures are made")
        ->check(CLI::ExistingFile);
  }

  void add_filter(CLI::App& app) {
    app.add_option("--filter", filter_, "Only cases that match this regular expression");
  }

  void add_no_stages(CLI::App& app) {
    app.add_flag("!--no-stages", selection_.stages, "Leave out the accounting by stage");
  }

  void add_selection(CLI::App& app, const std::set<std::string>& boundaries) {
    add_list(app, "-c,--contenders", selection_.contenders, Selection{}.contenders,
             "Our routes and the peers to measure");
    add_list(app, "-b,--boundaries", selection_.boundaries, boundaries, "Where the timing ends");
  }

  void add_route(CLI::App& app) {
    add_choice(app, "--route", settings_.decoder.route,
               {Route::automatic, Route::device, Route::host, Route::libjpeg}, "Our route");
  }

  /// For the commands that run one decoder.
  void add_job(CLI::App& app) {
    add_clips(app);
    add_route(app);
    add_choice(app, "--memory", settings_.decoder.memory, {Memory::device, Memory::host},
               "Where its frames arrive");
  }

  CLI::App app_{"Where a frame's time goes on this machine, and whether the GPU is worth it.",
                "mjpegcl-bench"};
  Settings settings_{.decoder = {.memory = Memory::device}};
  Selection selection_;
  SoakPlan soak_;
  std::string filter_;
  std::filesystem::path folder_;
  std::size_t clip_frames_ = 32;
  std::size_t cameras_ = 1000;
  Measure measure_ = [this](Session& session) { run_main(session, selection_); };
};

} // namespace
} // namespace mjpegcl::bench

int main(int argc, char** argv) {
  try {
    return mjpegcl::bench::CommandLine{}.run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "mjpegcl-bench: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
