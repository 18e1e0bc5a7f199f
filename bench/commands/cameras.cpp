// A wall of mock http cameras, each drawn into its tile of one mosaic in host memory.
#include "clips/film.hpp"
#include "commands/camera_wall.hpp"
#include "commands/commands.hpp"
#include "commands/mock_cameras.hpp"
#include "measure/resident.hpp"

#include <fmt/core.h>

namespace mjpegcl::bench {
namespace {

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {});
}

} // namespace

void run_cameras(Session& session, std::size_t count) {
  const Settings& settings = session.settings();
  const Clip clip = film({"720p", 1280, 720, {yuv422, 75}}, load_scenes(settings.inputs), 8);
  session.begin_subject(clip.name, describe(clip));
  const MockCameras server{clip, CameraWall::frame_rate};
  CameraWall wall{settings.decoder, server.address(), count};
  wall.warm_up(Seconds{1});

  Series rate{"mjpegcl"};
  Series latency{"arrival to pixels"};
  const std::uint64_t mishaps_before = wall.mishaps();
  const std::clock_t cpu_before = std::clock();
  const Seconds round = settings.schedule.round;
  for (int done = 0; done < settings.schedule.rounds; ++done) {
    const std::vector<double> latencies = wall.run(round);
    rate.samples.push_back(latencies.size() / round.count());
    latency.samples.insert(latency.samples.end(), latencies.begin(), latencies.end());
  }
  rate.cores =
      1.0 * (std::clock() - cpu_before) / CLOCKS_PER_SEC / round.count() / settings.schedule.rounds;
  rate.note = fmt::format("{} dropped, damaged or lost; {} threads; {:.0f} MB resident; ",
                          wall.mishaps() - mishaps_before, thread_count(), resident_megabytes());
  rate.note += wall.verify(clip);
  rate.setup = wall.setup();

  const std::string title =
      fmt::format("{} cameras at {} frames/s to one mosaic", count, CameraWall::frame_rate);
  session.add({clip.name, title, frames_per_second, {rate}});
  session.add({clip.name, title + ", latency", milliseconds, {latency}});
}

} // namespace mjpegcl::bench
