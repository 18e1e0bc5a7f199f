// Our routes beside the peers: flat out, a frame at a time, and on a live stream.
#include "commands/commands.hpp"
#include "contenders/libjpeg.hpp"
#include "contenders/library.hpp"
#include "contenders/nvjpeg.hpp"
#include "report/table.hpp"
#include "report/verdict.hpp"
#include "runtime/resources.hpp"

#include <fmt/core.h>

namespace mjpegcl::bench {
namespace {

std::vector<Options> chosen_routes(Options options, const Selection& selection) {
  std::vector<Options> routes;
  for (const Route route : {Route::device, Route::host}) {
    options.route = route;
    if (selection.contenders.contains(std::string{name(route)})) routes.push_back(options);
  }
  options.route = Route::libjpeg;
  if (options.memory == Memory::host && selection.contenders.contains("libjpeg-route"))
    routes.push_back(options);
  return routes;
}

/// Ours come first, in the order of chosen_routes().
std::vector<Entry> line_up(const Clip& clip, const Options& options, const Selection& selection,
                           Metric metric) {
  const auto chosen = [&](const char* contender) {
    return selection.contenders.contains(contender);
  };
  std::vector<Entry> entries;
  for (const Options& route : chosen_routes(options, selection))
    entries.push_back({library_candidate(clip, route)});

  // libjpeg-turbo has no device memory. A frame at a time it stands in with host memory, which
  // spares it the upload.
  const bool is_throughput = metric == Metric::throughput;
  if (is_throughput && options.memory == Memory::host && chosen("libjpeg") &&
      runtime::usable_cores() > 1)
    entries.push_back({libjpeg_candidate(clip, options, runtime::usable_cores())});
  if ((!is_throughput || options.memory == Memory::host) && chosen("libjpeg-1"))
    entries.push_back({libjpeg_candidate(clip, options, 1)});

  for (const auto& [contender, backend] :
       {std::pair{"nvjpeg-hybrid", NvjpegBackend::hybrid},
        std::pair{"nvjpeg-gpu-hybrid", NvjpegBackend::gpu_hybrid},
        std::pair{"nvjpeg-hardware", NvjpegBackend::hardware}}) {
    if (!chosen(contender)) continue;
    Entry entry = nvjpeg_entry(clip, options, backend, is_throughput);
    entry.resize(std::min(entry.size(), selection.peer_setups));
    if (!entry.empty()) entries.push_back(std::move(entry));
  }
  return entries;
}

Race race_at(const Session& session, const Clip& clip, const Options& options,
             const Selection& selection, Metric metric, std::string_view remark = "") {
  return run_race(clip.name, job_title(options).append(remark),
                  line_up(clip, options, selection, metric), metric, session.settings().schedule);
}

/// The decoder's options for each boundary that was chosen, of the two with these names.
std::vector<Options> chosen_boundaries(const Session& session, const Selection& selection,
                                       const char* to_device, const char* to_host) {
  std::vector<Options> jobs;
  for (const auto& [boundary, memory] :
       {std::pair{to_device, Memory::device}, std::pair{to_host, Memory::host}}) {
    if (!selection.boundaries.contains(boundary)) continue;
    jobs.push_back(session.settings().decoder);
    jobs.back().memory = memory;
  }
  return jobs;
}

/// Times all contenders, and then profiles each route of ours.
Outcome run_flat_out(Session& session, const Clip& clip, const Options& job,
                     const Selection& selection, const std::optional<LinkRates>& link) {
  Outcome outcome{race_at(session, clip, job, selection, Metric::throughput)};
  session.add(outcome.race);
  for (auto series = outcome.race.series.begin();
       const Options& route : chosen_routes(job, selection)) {
    const Series& timed = *series++;
    if (!selection.stages || timed.samples.empty()) continue;
    const std::string title = fmt::format("Stages of {}, {}", label(timed), job_title(route));
    if (const auto limit = session.add_stages(title, clip, route, link))
      outcome.limits[timed.name] = *limit;
  }
  return outcome;
}

} // namespace

void run_main(Session& session, const Selection& selection) {
  const std::optional<LinkRates> link =
      selection.stages ? session.measure_link_if_any() : std::nullopt;
  session.for_each_clip([&](const Clip& clip) {
    Findings findings{.clip = clip.name};
    if (session.has_device() && session.device().info().type != DeviceType::cpu) {
      findings.gpu_opening = session.device().time_to_open();
    }
    for (const Options& job : chosen_boundaries(session, selection, "device", "host")) {
      (job.memory == Memory::host ? findings.to_host : findings.to_device) =
          run_flat_out(session, clip, job, selection, link);
    }
    session.add_verdict(verdict(findings));
    for (const Options& job : chosen_boundaries(session, selection, "latency", "host-latency"))
      session.add(race_at(session, clip, job, selection, Metric::latency, ", a frame at a time"));
  });
}

void run_live(Session& session, const Selection& selection) {
  session.for_each_clip([&](const Clip& clip) {
    for (Options job : chosen_boundaries(session, selection, "device", "host")) {
      job.max_frames_in_flight = 1;
      session.add(
          race_at(session, clip, job, selection, Metric::live_load, ", live at 30 frames/s"));
    }
  });
}

} // namespace mjpegcl::bench
