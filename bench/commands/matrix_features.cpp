// The cases of the matrix for other outputs than the plain frame, and other inputs than memory.
#include "clips/outputs.hpp"
#include "commands/camera_wall.hpp"
#include "commands/matrix_case.hpp"
#include "commands/mock_cameras.hpp"
#include "contenders/c_api.hpp"
#include "contenders/seeking.hpp"
#include "runtime/resources.hpp"

namespace mjpegcl::bench {
namespace {

Case output_case(std::string title, const std::vector<Output>& outputs, const Options& options,
                 Candidate (*ours)(const Clip&, const Options&)) {
  return {std::move(title), [=](const Clip& clip, const Schedule& schedule) {
            const Clip asked = with_outputs(clip, outputs);
            const std::vector<Entry> entries{{ours(asked, options)}, plain_decoders(clip, options)};
            return run_race({}, {}, entries, Metric::throughput, schedule);
          }};
}

/// The cameras set the rate, so the figure is of frames for each second of the process's CPU time.
Series time_wall(Series series, const Clip& clip, const Options& options,
                 const Schedule& schedule) try {
  // As many as libjpeg-turbo can keep up with.
  constexpr std::size_t pixels_for_a_core = 2'000'000;
  const std::size_t count = std::clamp<std::size_t>(
      pixels_for_a_core * runtime::usable_cores() / frame_pixels(clip), 1, 256);
  const MockCameras server{clip, CameraWall::frame_rate};
  CameraWall wall{options, server.address(), count};
  const Seconds round = 3 * schedule.round;
  wall.warm_up(round);
  for (int done = 0; done < schedule.rounds; ++done) {
    std::size_t frames = 0;
    const Spent spent = time_of([&] {
      while (frames == 0) frames = wall.run(round).size();
    });
    series.samples.push_back(frames / spent.cpu.count());
  }
  series.note = wall.verify(clip) + "; " + std::to_string(count) + " cameras";
  return series;
} catch (const WrongResult&) {
  throw;
} catch (const std::exception& error) {
  return {.name = series.name, .side = series.side, .note = error.what()};
}

Case camera_case(const Options& options) {
  return {"cameras to a mosaic, by CPU time", [=](const Clip& clip, const Schedule& schedule) {
            const Clip loop{clip.name, {clip[0], clip[1]}};
            Options on_cpu = options;
            on_cpu.route = Route::libjpeg;
            return Race{
                .subject = {},
                .title = {},
                .unit = frames_per_second,
                .series = {time_wall({"mjpegcl", Side::ours}, loop, options, schedule),
                           time_wall({"the libjpeg route", Side::peer}, loop, on_cpu, schedule)}};
          }};
}

} // namespace

std::vector<Case> output_and_input_cases(const Options& to_device) {
  const std::pair<std::string, std::vector<Output>> features[] = {
      {"a 224x224 tensor", {tensor_output()}},
      {"a thumbnail 128 wide to host memory", {{.size = {128, 0}}}},
      {"three outputs", three_outputs()},
      {"to CUDA's memory", {{.memory = Memory::cuda}}}};
  std::vector<Case> cases;
  for (const auto& [title, outputs] : features) {
    cases.push_back(output_case(title, outputs, to_device, library_candidate));
    cases.push_back(output_case(title + ", C API", outputs, to_device, c_api_candidate));
  }
  cases.push_back(racing_case("random frames of a file", [=](const Clip& clip) {
    return std::vector<Entry>{{seeking_candidate(clip, to_device)},
                              plain_decoders(clip, to_device)};
  }));
  cases.push_back(camera_case(to_device));
  return cases;
}

} // namespace mjpegcl::bench
