// The rates and times that a Reader finds in files and gives to cameras.
#include "input/cameras.hpp"
#include "input/muxer.hpp"

#include <mjpegcl/timeline.hpp>

#include <future>
#include <random>

namespace mjpegcl::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

/// Steps from one frame to the next, in milliseconds.
using Steps = std::vector<int>;

Steps repeated(const Steps& pattern, int times) {
  Steps steps;
  for (int round = 0; round < times; ++round)
    steps.insert(steps.end(), pattern.begin(), pattern.end());
  return steps;
}

Steps operator+(Steps first, const Steps& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Time : public InFolder {
protected:
  /// The stated rate is 1,000 frames a second, which is of no help.
  static std::string movie(const std::string& path, const Steps& steps) {
    Movie made{.packets = std::vector(steps.size() + 1, jpeg({.width = 8, .height = 8})),
               .timestamps = {0},
               .width = 8,
               .height = 8,
               .rate = {1000, 1}};
    for (const int step : steps) made.timestamps.push_back(made.timestamps.back() + step);
    return mux(path, made);
  }

  const ReaderOptions surveying{.survey_frames = UINT64_MAX};
};

TEST_F(Time, TheRateComesFromTheTimestamps) {
  const std::tuple<const char*, Steps, double, double> cases[] = {
      {"steady", repeated({200}, 9), 5, 5},
      {"rounded", repeated({33, 34, 33}, 40), 30, 30},
      {"a time-lapse", repeated({60'000}, 9), 1 / 60.0, 1 / 60.0},
      {"a stall", repeated({40}, 9) + Steps{3000} + repeated({40}, 9), 25, 25},
      {"dropped frames", repeated({40, 40, 40, 40, 80}, 20), 25, 25},
      {"slow, then fast", repeated({1000}, 40) + repeated({33, 34, 33}, 30), 30, 30},
      {"fast, then slow", repeated({20}, 100) + repeated({100}, 200), 50, 50},
      {"pairs", repeated({1, 66}, 45), 29.5, 30.5},
      {"bursts", repeated(repeated({2}, 9) + Steps{1982}, 20), 5, 5.1},
      {"slow bursts", repeated({20, 20, 20, 20, 920}, 20), 5, 5.1},
      {"shots when something moves", repeated(repeated({40}, 9) + Steps{5000}, 10), 25, 25},
      {"a stall and a burst",
       repeated({40}, 50) + Steps{1000} + repeated({1}, 24) + Steps{16} + repeated({40}, 50), 25,
       25},
  };
  for (const auto& [what, steps, least, most] : cases) {
    for (const char* path : {"clip.mkv", "clip.mov", "clip.nut"}) {
      const Reader reader{movie(path, steps), surveying};
      const double rate = reader.info().frame_rate.value().value();
      EXPECT_TRUE(rate >= least && rate <= most) << what << " in " << path << ": " << rate;
      EXPECT_EQ(reader.info().frame_count, steps.size() + 1);
    }
  }
}

TEST_F(Time, AnAviInFineTicksHasTheRateOfItsFrames) {
  const Movie ticks{.packets = clip(4), .timestamps = {0, 120, 240, 360}, .rate = {600, 1}};
  EXPECT_EQ(Reader{mux("clip.avi", ticks)}.info().frame_rate, (Ratio{5, 1}));
}

TEST_F(Time, AFewShotsNowAndThenKeepTheStatedRate) {
  const Movie shots{.packets = clip(12),
                    .timestamps = {0, 1, 2, 300, 301, 302, 600, 601, 602, 900, 901, 902}};
  EXPECT_EQ(Reader{mux("clip.avi", shots)}.info().frame_rate, (Ratio{30, 1}));
}

TEST_F(Time, WithoutASurveyTheFirstFramesGiveTheRate) {
  const Reader reader{movie("clip.mkv", repeated({100}, 50) + repeated({20}, 100))};
  EXPECT_EQ(reader.info().frame_rate, (Ratio{10, 1}));
  EXPECT_FALSE(reader.info().frame_count);
  EXPECT_EQ(reader.info().duration, 7001);
}

TEST_F(Time, TheRateMakesAnOutputAsLongAsAnyInput) {
  std::mt19937 random{5};
  for (int round = 0; round < 60; ++round) {
    Steps steps;
    for (unsigned stretch = 1 + random() % 4; stretch > 0; --stretch) {
      const int period = 10 + static_cast<int>(random() % 300);
      const int jitter = 1 + period * static_cast<int>(random() % 3) / 2;
      for (unsigned count = 5 + random() % 80; count > 0; --count)
        steps.push_back(period - jitter / 2 + static_cast<int>(random() % jitter));
    }
    Reader reader{movie("clip.mkv", steps), surveying};
    const StreamInfo& info = reader.info();
    const double rate = info.frame_rate.value().value();
    const double seconds = info.seconds_at(info.duration.value()).value();
    Timeline timeline{rate};
    for (const Packet& packet : read_all(reader)) timeline.push(*info.seconds_at(packet.timestamp));
    timeline.finish(seconds);
    while (timeline.can_place()) timeline.place();
    EXPECT_NEAR(static_cast<double>(timeline.length()), seconds * rate, 1.5) << round;
    EXPECT_LE(rate, 1050.0 / std::ranges::min(steps)) << round;
  }
}

std::string part(const std::string& frame, const std::string& timestamp = "") {
  const std::string field = timestamp.empty() ? "" : "x-TIMESTAMP: " + timestamp + "\r\n";
  return "--frame\r\nContent-Type: image/jpeg\r\n" + field + "\r\n" + frame + "\r\n";
}

const std::string camera_answer =
    "HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n";

std::vector<std::int64_t> timestamps_of(Reader& reader) {
  std::vector<std::int64_t> timestamps;
  while (const auto packet = reader.next()) timestamps.push_back(packet->timestamp);
  return timestamps;
}

TEST_F(Time, PartsAreTimedByTheirHeaderLiveOrSaved) {
  const std::vector<const char*> spellings[] = {
      {"7.000000", "7.200000", "7.400000", "8.000000"},
      {"1700000000000", "1700000000200", "1700000000400", "1700000001000"}};
  for (const auto& times : spellings) {
    std::string body;
    for (const char* time : times) body += part(jpeg(), time);
    const Server camera{answering(camera_answer + body)};
    for (const std::string& input : {camera.address("http"), write("saved.mjpg", body)}) {
      Reader reader{input};
      EXPECT_EQ(reader.info().time_base, (Ratio{1, 1'000'000}));
      EXPECT_EQ(reader.info().frame_rate, (Ratio{5, 1}));
      EXPECT_THAT(timestamps_of(reader), ElementsAre(0, 200'000, 400'000, 1'000'000));
    }
  }
}

TEST_F(Time, StampsInWholeSecondsDoNotCountTheTimeTwice) {
  std::string body;
  for (int number = 0; number <= 30; ++number)
    body += part(jpeg(), std::to_string(7 + number / 10) + ".000000");
  Reader reader{write("saved.mjpg", body)};
  const std::vector<std::int64_t> timestamps = timestamps_of(reader);
  EXPECT_EQ(timestamps.at(25), 2'500'000);
  EXPECT_EQ(timestamps.at(30), 3'000'000);
}

TEST_F(Time, ACameraWithNoClockIsTimedByArrivalEvenWhileTheAppIsBusy) {
  std::promise<void> opened;
  std::promise<void> sent;
  const Server camera{[&](Connection client) {
    std::ignore = client.request();
    client.send(camera_answer + part(jpeg(), "0.000000"));
    opened.get_future().wait();
    client.send(part(jpeg(), "0.000000"));
    std::this_thread::sleep_for(600ms);
    client.send(part(jpeg(), "0.000000"));
    sent.set_value();
  }};
  Reader reader{camera.address("http"), {.rate_delay = 0ms}};
  opened.set_value();
  sent.get_future().wait();
  const std::vector<std::int64_t> timestamps = timestamps_of(reader);
  ASSERT_EQ(timestamps.size(), 3);
  // Had the last two been stamped when they were taken, they would be microseconds apart.
  EXPECT_GT(timestamps[2] - timestamps[1], 100'000);
}

TEST_F(Time, ARecordingThatArrivesAllAtOnceIsCounted) {
  const Server server{answering(camera_answer + multipart(std::vector(40, jpeg({.width = 8}))))};
  Reader reader{server.address("http")};
  EXPECT_FALSE(reader.info().time_base);
  EXPECT_EQ(timestamps_of(reader).back(), 39);
}

TEST_F(Time, RtpOutweighsTheRateThatTheCameraStates) {
  RtspCamera camera{.stream = RtpSender{.frame_interval = 18'000}.stream(clip(5))};
  camera.sdp += "a=framerate:25\r\n";
  const Server server{camera};
  EXPECT_EQ(Reader{server.address("rtsp")}.info().frame_rate, (Ratio{5, 1}));
}

TEST_F(Time, OpeningDoesNotWaitForASecondFrameThatNeverComes) {
  const Server camera{lingering(camera_answer + part(jpeg()))};
  Reader reader{camera.address("http"), {.timeout = 1h, .rate_delay = 50ms}};
  EXPECT_FALSE(reader.info().frame_rate);
  EXPECT_TRUE(reader.wait(0s) && reader.next());
  EXPECT_FALSE(reader.wait(10ms));
}

} // namespace
} // namespace mjpegcl::test
