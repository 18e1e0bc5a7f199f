// One function for each command of mjpegcl-bench. docs/benchmark.md gives their methods.
#pragma once

#include "commands/session.hpp"

#include <set>

namespace mjpegcl::bench {

/// What the main run measures.
struct Selection {
  std::set<std::string> contenders{
      "device",    "host",          "libjpeg-route",     "libjpeg",
      "libjpeg-1", "nvjpeg-hybrid", "nvjpeg-gpu-hybrid", "nvjpeg-hardware"};
  std::set<std::string> boundaries{"device", "host", "latency"};
  std::size_t peer_setups = 2; ///< How many of each nvJPEG back end are tried.
  bool stages = true;
};

struct SoakPlan {
  std::size_t frames = 1'000'000;
  double damage = 0.001; ///< The chance that a frame is damaged.
};

void make_clips(const Paths& photographs, const std::filesystem::path& folder, std::size_t frames);

void run_main(Session& session, const Selection& selection);
void run_live(Session& session, const Selection& selection);
void run_cameras(Session& session, std::size_t count);
void run_ladder(Session& session);
void run_transfers(Session& session);
void run_sweep(Session& session);
void run_memory(Session& session);
void run_soak(Session& session, const SoakPlan& plan);
/// Only the cases whose title has a match of the regular expression `filter`.
void run_outputs(Session& session, const std::string& filter, bool stages);
/// Likewise.
void run_conditions(Session& session, const std::string& filter);
/// Only the cases whose "input: job" has a match of the regular expression `filter`.
void run_matrix(Session& session, const std::string& filter);

} // namespace mjpegcl::bench
