// Reconnecting, polling, and many cameras at once. The cameras are mocks on the loopback address.
#include "input/cameras.hpp"

#include <mjpegcl/cameras.h>
#include <mjpegcl/cameras.hpp>

#include <atomic>
#include <list>

namespace mjpegcl::test {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using testing::HasSubstr;

const std::string head = "HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace\r\n\r\n";

/// Sends `count` frames at this rate to each client, and hangs up.
Server::Serve filming(int rate, int count = INT_MAX) {
  return [rate, count, part = multipart(clip(1))](Connection client) {
    if (client.request().empty() || !client.send(head)) return;
    for (int sent = 0; sent < count && client.send(part); ++sent) {
      std::this_thread::sleep_for(1'000'000us / rate);
    }
  };
}

TEST(Reconnect, GoesOnAfterAHangUpAStallAndAFailure) {
  std::atomic<int> connections = 0;
  const Server server{[&](Connection client) {
    const int number = connections++;
    if (number == 2) return answering("HTTP/1.0 404 Not Found\r\n\r\n")(client);
    filming(50, 5)(client);
    if (number == 1) std::ignore = client.request(); // It stalls until the reader gives up.
  }};
  std::vector<ErrorCode> troubles;
  std::vector<Packet> packets;
  {
    Reader reader{server.address("http"),
                  {.timeout = 300ms,
                   .rate_delay = {},
                   .reconnect = true,
                   .on_trouble = [&](const Error& error) { troubles.push_back(error.code()); }}};
    while (packets.size() < 14) packets.push_back(reader.next().value());
  }
  troubles.resize(3);
  EXPECT_THAT(troubles,
              testing::ElementsAre(ErrorCode::hung_up, ErrorCode::timed_out, ErrorCode::not_found));
  for (std::size_t at = 0; at < packets.size(); ++at) {
    EXPECT_EQ(packets[at].loss.has_value(), at == 5 || at == 11) << at;
  }
  EXPECT_THAT(packets[5].loss.value().cause,
              testing::AllOf(HasSubstr("hung up"), testing::Not(HasSubstr("secret"))));
  EXPECT_TRUE(std::ranges::is_sorted(packets, {}, &Packet::timestamp));
  // The stall, and then the second and third waits of the back-off.
  EXPECT_GT(packets[12].timestamp - packets[10].timestamp, 300'000 + 375'000 + 750'000);
}

TEST(Reconnect, ASnapshotAddressIsPolled) {
  const std::string frame = jpeg();
  const Server server{answering(
      "HTTP/1.0 200 OK\r\nContent-Length: " + std::to_string(frame.size()) + "\r\n\r\n" + frame)};
  Reader reader{server.address("http"), {.rate_delay = {}, .snapshot_interval = 50ms}};
  EXPECT_TRUE(reader.info().is_live);
  std::vector<Packet> packets;
  while (packets.size() < 6) packets.push_back(reader.next().value());
  EXPECT_EQ(contents(packets), std::vector(6, frame));
  EXPECT_GE(packets.back().timestamp, 250'000);
}

class Wall : public InFolder {
protected:
  /// Takes frames until the condition holds, for ten seconds at most.
  bool comes_true(const std::function<bool()>& condition) {
    for (const auto end = Clock::now() + 10s; !condition() && Clock::now() < end;) {
      if (auto shot = cameras.next(10ms)) shots.push_back(std::move(*shot));
    }
    return condition();
  }

  std::list<Server> servers; // They end only once the cameras have hung up.
  Decoder decoder{{.route = Route::libjpeg}};
  Cameras cameras{decoder};
  std::vector<CameraFrame> shots;
};

TEST_F(Wall, ASlowConsumerGetsEveryFrameOfASlowCameraAndNoStaleOne) {
  for (const int rate : {10, 30, 60, 300})
    cameras.add(servers.emplace_back(filming(rate)).address("http"));
  ASSERT_TRUE(comes_true([&] { return cameras.status(0).received > 0; }));

  // A machine that is busy with other work can spoil a second, but not all of them.
  bool has_passed = false;
  for (int second = 0; second < 5 && !has_passed; ++second) {
    const std::uint64_t dropped_before = cameras.status(0).dropped;
    std::array<int, 4> shown{};
    Clock::duration oldest{};
    bool has_told_gap = false;
    for (int taken = 0; taken < 100; ++taken) {
      const CameraFrame shot = cameras.next(10s).value();
      ++shown.at(shot.camera);
      oldest = std::max(oldest, Clock::now() - shot.arrival);
      has_told_gap |= shot.camera == 3 && shot.follows_gap;
      std::this_thread::sleep_for(10ms);
    }
    has_passed = cameras.status(0).dropped == dropped_before && shown[0] >= 9 && oldest < 100ms &&
                 shown[3] < 2 * shown[2] && has_told_gap;
  }
  EXPECT_TRUE(has_passed);
  EXPECT_GT(cameras.status(3).dropped, cameras.status(3).received / 2);
}

TEST_F(Wall, OneCamerasTroubleIsItsOwn) {
  const auto good = cameras.add(servers.emplace_back(filming(100)).address("http"));
  const auto silent = cameras.add(servers.emplace_back(lingering(head)).address("http"));
  const auto flaky = cameras.add(servers.emplace_back(filming(100, 3)).address("http"));
  const auto requests = std::make_shared<std::atomic<int>>();
  const auto locked = cameras.add(servers
                                      .emplace_back([requests](Connection client) {
                                        ++*requests;
                                        answering("HTTP/1.0 403 Forbidden\r\n\r\n")(client);
                                      })
                                      .address("http"));

  EXPECT_TRUE(comes_true([&] { return cameras.status(flaky).reconnects >= 2; }));
  EXPECT_GT(cameras.status(good).received, 20);
  EXPECT_TRUE(cameras.status(good).is_connected);
  EXPECT_FALSE(cameras.status(silent).is_connected);
  EXPECT_EQ(cameras.status(flaky).error, ErrorCode::hung_up);
  EXPECT_TRUE(std::ranges::any_of(
      shots, [&](const auto& shot) { return shot.camera == flaky && shot.follows_gap; }));
  EXPECT_TRUE(cameras.status(locked).has_given_up);
  EXPECT_EQ(cameras.status(locked).error, ErrorCode::login_refused);
  EXPECT_EQ(*requests, 1);
}

TEST_F(Wall, CamerasHaveTheirOwnOutputsAndComeAndGo) {
  const std::string frame = jpeg();
  write("loop.mjpeg", frame + frame.substr(0, frame.size() - 100));
  const auto stays = cameras.add("loop.mjpeg", {.outputs = {{.size = {8, 6}}, {.size = {4, 3}}}});
  for (int round = 0; round < 4; ++round) {
    std::vector<std::uint8_t> tile(16 * 12 * 3);
    const std::array planes{HostPlane{tile, 16 * 3}};
    const auto visitor = cameras.add(
        "loop.mjpeg", {.outputs = {{.size = {16, 12}, .destination = host_destination(planes)}}});
    EXPECT_TRUE(comes_true([&] { return !shots.empty() && shots.back().camera == visitor; }));
    std::jthread{[&] { cameras.remove(visitor); }}.join();
    EXPECT_NE(tile, std::vector<std::uint8_t>(tile.size()));
    EXPECT_THROW(std::ignore = cameras.status(visitor), Error);

    const CameraFrame shot = cameras.next(10s).value();
    EXPECT_EQ(shot.camera, stays);
    EXPECT_EQ(shot.frame.output(1).width, 4);
  }
  EXPECT_TRUE(comes_true([&] { return cameras.status(stays).damaged >= 2; }));
  EXPECT_EQ(cameras.status(stays).reconnects, 0);
}

TEST_F(Wall, TheCApiHasAllOfIt) {
  mjpegcl_options options{};
  options.struct_size = sizeof options;
  options.route = MJPEGCL_ROUTE_LIBJPEG;
  mjpegcl_decoder* c_decoder = nullptr;
  mjpegcl_cameras* wall = nullptr;
  ASSERT_EQ(mjpegcl_decoder_create(&options, &c_decoder), MJPEGCL_OK);
  ASSERT_EQ(mjpegcl_cameras_create(c_decoder, &wall), MJPEGCL_OK);
  mjpegcl_output output{};
  output.struct_size = sizeof output;
  output.width = 32;
  std::uint32_t camera = 99;
  const std::string address = servers.emplace_back(filming(100)).address("http");
  ASSERT_EQ(mjpegcl_cameras_add(wall, address.c_str(), nullptr, &output, 1, &camera), MJPEGCL_OK);

  const mjpegcl_frame* frame = nullptr;
  mjpegcl_arrival arrival{};
  arrival.struct_size = sizeof arrival;
  ASSERT_EQ(mjpegcl_cameras_next(wall, -1, &frame, &arrival), MJPEGCL_OK);
  EXPECT_EQ(std::pair(arrival.camera, frame->height), std::pair(camera, 24));
  EXPECT_LT(
      std::chrono::abs(Clock::now().time_since_epoch() - std::chrono::nanoseconds{arrival.time_ns}),
      1min);
  mjpegcl_frame_free(frame);
  mjpegcl_camera_status status{};
  status.struct_size = sizeof status;
  EXPECT_EQ(mjpegcl_cameras_get_status(wall, camera, &status), MJPEGCL_OK);
  EXPECT_TRUE(status.is_connected && status.received > 0);
  EXPECT_EQ(mjpegcl_cameras_remove(wall, camera), MJPEGCL_OK);
  EXPECT_EQ(mjpegcl_cameras_next(wall, 30, &frame, &arrival), MJPEGCL_AGAIN);
  mjpegcl_cameras_destroy(wall);
  mjpegcl_decoder_destroy(c_decoder);
}

} // namespace
} // namespace mjpegcl::test
