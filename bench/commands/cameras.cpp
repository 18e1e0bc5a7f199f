// A wall of mock http cameras, each drawn into its tile of one mosaic in host memory.
#include "clips/film.hpp"
#include "commands/commands.hpp"
#include "commands/mock_cameras.hpp"
#include "contenders/library.hpp"
#include "measure/resident.hpp"

#include <mjpegcl/cameras.hpp>
#include <mjpegcl/reference.hpp>

#include <fmt/core.h>

#include <cmath>

namespace mjpegcl::bench {
namespace {

using namespace std::chrono_literals;
using WallClock = std::chrono::steady_clock;

constexpr Size tile{160, 90};
constexpr std::size_t tile_row_bytes = std::size_t{3} * tile.width;
constexpr int frame_rate = 30;

class Wall {
public:
  Wall(const Options& options, const std::string& address, std::size_t count)
      : count_{count}, columns_{static_cast<std::size_t>(std::ceil(std::sqrt(count)))},
        pixels_(columns_ * columns_ * tile_row_bytes * tile.height), decoder_{options} {
    for (std::size_t camera = 0; camera < count; ++camera) {
      const std::array planes{tile_of(camera)};
      cameras_.add(address, {.outputs = {{.size = tile, .destination = host_destination(planes)}}});
    }
  }

  /// Takes frames until the kernels run and every camera is connected, and for a second more.
  void warm_up() {
    const auto deadline = WallClock::now() + 60s;
    const auto is_ready = [&] {
      return connected() == count_ && latest_route_ == decoder_.configuration().route;
    };
    while (!is_ready()) {
      if (WallClock::now() > deadline) throw std::runtime_error{cameras_.status(count_ - 1).reason};
      run(Seconds{0.1});
    }
    run(Seconds{1});
    tally_ = {};
  }

  /// Returns the milliseconds from each frame's arrival to its pixels.
  std::vector<double> run(Seconds time) {
    std::vector<double> latencies;
    for (const auto end = WallClock::now() + time; WallClock::now() < end;) {
      const std::optional<CameraFrame> shot = cameras_.next(10ms);
      if (!shot) continue;
      latencies.push_back(1000 * Seconds{WallClock::now() - shot->arrival}.count());
      tally_.count(shot->frame);
      latest_route_ = shot->frame.route;
    }
    return latencies;
  }

  /// Frames that were dropped, damaged or lost, and connections that broke.
  [[nodiscard]] std::uint64_t mishaps() const {
    std::uint64_t sum = 0;
    for (std::size_t camera = 0; camera < count_; ++camera) {
      const CameraStatus status = cameras_.status(camera);
      sum += status.dropped + status.damaged + status.lost + status.reconnects;
    }
    return sum;
  }

  /// Stops the cameras. Each tile must then be libjpeg-turbo's of some frame of the clip.
  std::string verify(const Clip& clip) {
    { const Cameras stopped = std::move(cameras_); }
    std::vector<Frame> expected;
    for (const Packet& packet : clip.packets) {
      expected.push_back(ReferenceDecoder{{.size = tile}}.decode(packet));
    }
    for (std::size_t camera = 0; camera < count_; ++camera) {
      const auto [bytes, pitch] = tile_of(camera);
      const auto is_shown = [corner = bytes, pitch = pitch](const Frame& frame) {
        for (int y = 0; y < tile.height; ++y) {
          if (!std::ranges::equal(frame.planes[0].row(y),
                                  corner.subspan(y * pitch, tile_row_bytes)))
            return false;
        }
        return true;
      };
      if (std::ranges::none_of(expected, is_shown))
        throw WrongResult{fmt::format("tile {} is wrong", camera)};
    }
    return "exact" + tally_.strays(decoder_.configuration().route);
  }

  [[nodiscard]] Setup setup() const { return setup_of(decoder_.configuration()); }

private:
  HostPlane tile_of(std::size_t camera) {
    const std::size_t pitch = columns_ * tile_row_bytes;
    const std::size_t corner =
        camera / columns_ * tile.height * pitch + camera % columns_ * tile_row_bytes;
    return {std::span{pixels_}.subspan(corner), pitch};
  }

  [[nodiscard]] std::size_t connected() const {
    std::size_t sum = 0;
    for (std::size_t camera = 0; camera < count_; ++camera)
      sum += cameras_.status(camera).is_connected ? 1 : 0;
    return sum;
  }

  std::size_t count_;
  std::size_t columns_;
  std::vector<std::uint8_t> pixels_;
  Decoder decoder_;
  Cameras cameras_{decoder_};
  RouteTally tally_;
  std::optional<Route> latest_route_;
};

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {});
}

} // namespace

void run_cameras(Session& session, std::size_t count) {
  const Settings& settings = session.settings();
  const Clip clip = film({"720p", 1280, 720, {yuv422, 75}}, load_scenes(settings.inputs), 8);
  session.begin_subject(clip.name, describe(clip));
  const MockCameras server{clip, frame_rate};
  Wall wall{settings.decoder, server.address(), count};
  wall.warm_up();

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
      fmt::format("{} cameras at {} frames/s to one mosaic", count, frame_rate);
  session.add({clip.name, title, frames_per_second, {rate}});
  session.add({clip.name, title + ", latency", milliseconds, {latency}});
}

} // namespace mjpegcl::bench
