#include "commands/camera_wall.hpp"

#include <mjpegcl/reference.hpp>

#include <fmt/core.h>

#include <cmath>

namespace mjpegcl::bench {
namespace {

using namespace std::chrono_literals;
using WallClock = std::chrono::steady_clock;

constexpr std::size_t tile_row_bytes = std::size_t{3} * CameraWall::tile.width;

} // namespace

CameraWall::CameraWall(const Options& options, const std::string& address, std::size_t count)
    : count_{count}, columns_{static_cast<std::size_t>(std::ceil(std::sqrt(count)))},
      pixels_(columns_ * columns_ * tile_row_bytes * tile.height), decoder_{options} {
  for (std::size_t camera = 0; camera < count; ++camera) {
    const std::array planes{tile_of(camera)};
    cameras_.add(address, {.outputs = {{.size = tile, .destination = host_destination(planes)}}});
  }
}

void CameraWall::warm_up(Seconds settling) {
  const auto deadline = WallClock::now() + 60s;
  const auto is_ready = [&] {
    return shown_.size() == count_ && latest_route_ == decoder_.configuration().route;
  };
  while (!is_ready()) {
    if (WallClock::now() > deadline) throw std::runtime_error{cameras_.status(count_ - 1).reason};
    run(Seconds{0.1});
  }
  run(settling);
  tally_ = {};
}

std::vector<double> CameraWall::run(Seconds time) {
  std::vector<double> latencies;
  for (const auto end = WallClock::now() + time; WallClock::now() < end;) {
    const std::optional<CameraFrame> shot = cameras_.next(10ms);
    if (!shot) continue;
    latencies.push_back(1000 * Seconds{WallClock::now() - shot->arrival}.count());
    tally_.count(shot->frame);
    latest_route_ = shot->frame.route;
    shown_.insert(shot->camera);
  }
  return latencies;
}

std::uint64_t CameraWall::mishaps() const {
  std::uint64_t sum = 0;
  for (std::size_t camera = 0; camera < count_; ++camera) {
    const CameraStatus status = cameras_.status(camera);
    sum += status.dropped + status.damaged + status.lost + status.reconnects;
  }
  return sum;
}

std::string CameraWall::verify(const Clip& clip) {
  { const Cameras stopped = std::move(cameras_); }
  std::vector<Frame> expected;
  expected.reserve(clip.packets.size());
  for (const Packet& packet : clip.packets) {
    expected.push_back(ReferenceDecoder{{.size = tile}}.decode(packet));
  }
  for (std::size_t camera = 0; camera < count_; ++camera) {
    const auto [bytes, pitch] = tile_of(camera);
    const auto is_shown = [corner = bytes, pitch = pitch](const Frame& frame) {
      for (int y = 0; y < tile.height; ++y) {
        if (!std::ranges::equal(frame.planes[0].row(y), corner.subspan(y * pitch, tile_row_bytes)))
          return false;
      }
      return true;
    };
    if (std::ranges::none_of(expected, is_shown))
      throw WrongResult{fmt::format("tile {} is wrong", camera)};
  }
  return "exact" + tally_.strays(decoder_.configuration().route);
}

HostPlane CameraWall::tile_of(std::size_t camera) {
  const std::size_t pitch = columns_ * tile_row_bytes;
  const std::size_t corner =
      camera / columns_ * tile.height * pitch + camera % columns_ * tile_row_bytes;
  return {std::span{pixels_}.subspan(corner), pitch};
}

} // namespace mjpegcl::bench
