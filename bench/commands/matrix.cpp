// Each feature and interface, on inputs that nothing was tuned to, beside the best peer.
#include "clips/untuned.hpp"
#include "commands/commands.hpp"
#include "commands/matrix_case.hpp"
#include "contenders/bursts.hpp"
#include "contenders/c_api.hpp"
#include "contenders/destinations.hpp"
#include "contenders/libjpeg.hpp"
#include "contenders/library.hpp"
#include "contenders/nvjpeg.hpp"
#include "runtime/resources.hpp"

#include <fmt/core.h>

#include <regex>
#include <utility>

namespace mjpegcl::bench {
namespace {

using MakeCandidate = Candidate (*)(const Clip&, const Options&);

Case library_case(const Options& options, std::string_view remark = "",
                  MakeCandidate ours = library_candidate, Peers peers = Peers::likeliest) {
  return racing_case(job_title(options).append(remark), [=](const Clip& clip) {
    return std::vector<Entry>{{ours(clip, options)}, peers_for(clip, options, peers)};
  });
}

Case short_clip_case(Options options, Start start) {
  constexpr std::size_t frames = 10;
  if (start == Start::cold) options.context = nullptr;
  return racing_case(
      job_title(options) + ", ten frames" + (start == Start::cold ? " and a new decoder" : ""),
      [=](const Clip& clip) {
        Entry peers = nvjpeg_entry(clip, options, NvjpegBackend::hardware, false);
        peers.push_back(libjpeg_candidate(clip, options, runtime::usable_cores()));
        for (Candidate& peer : peers) peer = in_bursts(peer, frames, start);
        return std::vector<Entry>{{in_bursts(library_candidate(clip, options), frames, start)},
                                  peers};
      });
}

template <class Value>
Options with(Options options, Value Options::*setting, std::type_identity_t<Value> value) {
  options.*setting = value;
  return options;
}

std::vector<Case> feature_cases(const Options& to_device, const Options& to_host) {
  using enum PixelFormat;
  std::vector<Case> cases;
  for (const Route route : {Route::device, Route::host, Route::libjpeg}) {
    cases.push_back(
        library_case(with(route == Route::libjpeg ? to_host : to_device, &Options::route, route),
                     fmt::format(", {} route", name(route))));
  }
  for (const PixelFormat format : {bgr24, rgba, bgra, gray, yuv, nv12, yuv420p})
    cases.push_back(library_case(with(to_device, &Options::format, format)));
  cases.push_back(library_case(with(to_host, &Options::format, nv12)));
  for (const int scale : {2, 4, 8})
    cases.push_back(
        library_case(with(to_device, &Options::scale, scale), fmt::format(", scale 1/{}", scale)));
  cases.push_back(
      library_case(with(to_device, &Options::crop, Rect{400, 200, 640, 480}), ", crop 640x480"));
  for (const Options& options : {to_device, to_host}) {
    cases.push_back(library_case(options, ", the app's own", destinations_candidate));
    cases.push_back(library_case(options, ", C API", c_api_candidate));
  }
  cases.push_back(short_clip_case(to_host, Start::warm));
  std::ranges::move(start_up_cases(to_host), std::back_inserter(cases));
  std::ranges::move(program_format_cases(to_host), std::back_inserter(cases));
  return cases;
}

} // namespace

Case racing_case(std::string title, std::function<std::vector<Entry>(const Clip&)> line_up) {
  return {std::move(title),
          [line_up = std::move(line_up)](const Clip& clip, const Schedule& schedule) {
            return run_race({}, {}, line_up(clip), Metric::throughput, schedule);
          }};
}

Race run_case(const Case& job, const Clip& clip, const Schedule& schedule) {
  Race race = job.measure(clip, schedule);
  race.subject = clip.name;
  race.title = job.title;
  return race;
}

std::vector<Case> start_up_cases(Options options) {
  options.memory = Memory::host;
  std::vector<Case> cases{short_clip_case(options, Start::cold)};
  if (std::optional<Case> one_frame = one_frame_case(options))
    cases.push_back(std::move(*one_frame));
  return cases;
}

Entry peers_for(const Clip& clip, const Options& options, Peers peers) {
  Entry entry{libjpeg_candidate(clip, options, runtime::usable_cores())};
  for (const NvjpegBackend backend : {NvjpegBackend::hardware, NvjpegBackend::gpu_hybrid}) {
    const Entry setups = nvjpeg_entry(clip, options, backend, true);
    if (!setups.empty()) entry.push_back(setups.front());
    if (peers == Peers::likeliest) break;
  }
  return entry;
}

Entry plain_decoders(const Clip& clip, const Options& to_device) {
  // Which of nvJPEG's back ends is the fastest is in doubt only for small frames.
  constexpr std::size_t small_frame = 50'000;
  Entry peers =
      peers_for(clip, to_device, clip[0].data.size() < small_frame ? Peers::all : Peers::likeliest);
  for (Candidate& peer : peers) peer.name += ", decode only";
  return peers;
}

void run_matrix(Session& session, const std::string& filter) {
  const std::regex wanted{filter};
  const Settings& settings = session.settings();
  Options options = with(settings.decoder, &Options::format, PixelFormat::rgb24);
  if (session.has_device()) options.context = session.device().adopted();
  const Options to_device = with(options, &Options::memory, Memory::device);
  const Options to_host = with(options, &Options::memory, Memory::host);
  const std::vector<Picture> scenes = load_scenes(settings.inputs);

  std::vector<Case> features = feature_cases(to_device, to_host);
  for (const MatrixInput& input : untuned_inputs()) {
    std::vector<Case> cases{library_case(to_device, "", library_candidate, Peers::all),
                            library_case(to_host)};
    std::ranges::move(std::exchange(features, {}), std::back_inserter(cases));
    if (input.stands_for_a_size) {
      std::ranges::move(output_and_input_cases(to_device), std::back_inserter(cases));
      std::ranges::move(program_feature_cases(to_host), std::back_inserter(cases));
    }
    std::erase_if(cases, [&](const Case& job) {
      return !std::regex_search(input.name + ": " + job.title, wanted);
    });
    if (cases.empty()) continue;
    const Clip clip = session.begin_clip(input.make(scenes));
    for (const Case& job : cases) session.add(run_case(job, clip, settings.schedule));
  }
  session.rank();
}

} // namespace mjpegcl::bench
