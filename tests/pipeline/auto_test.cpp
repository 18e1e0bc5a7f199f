// The automatic device and route: when the kernels take over from libjpeg-turbo, and hand back.
#include "opencl/api.hpp"
#include "support/fake_opencl.hpp"
#include "support/frames.hpp"

#include <gmock/gmock.h>

#include <future>
#include <thread>

namespace mjpegcl::test {
namespace {

/// `auto` runs no kernels on a CPU.
class Auto : public testing::Test {
  GpuDisguise disguise_;
};

/// Decodes frames, which must be exact and in order, until `is_done` says so of one.
void decode_until(Decoder& decoder, const std::function<bool(const Frame&)>& is_done) {
  const Packet packet = padded_packet();
  const Frame expected = reference_frame(packet);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{2};
  std::optional<std::uint64_t> next_index;
  for (bool has_ended = false; !has_ended || decoder.frames_in_flight() > 0;) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline);
    while (!has_ended && decoder.send(packet)) continue;
    const Frame frame = decoder.receive().value();
    ASSERT_EQ(frame.index, next_index.value_or(frame.index));
    ASSERT_TRUE(same_pixels(frame, expected)) << frame.reason;
    next_index = frame.index + 1;
    has_ended = has_ended || is_done(frame);
  }
}

/// Holds up the calls of a driver until it is opened.
struct Gate {
  [[nodiscard]] std::function<void()> waiter() {
    return [is_reached = is_reached, opening = opened.get_future().share()] {
      *is_reached = true;
      opening.wait();
    };
  }

  std::promise<void> opened;
  std::shared_ptr<std::atomic<bool>> is_reached = std::make_shared<std::atomic<bool>>();
};

TEST_F(Auto, AShortJobOpensNoDevice) {
  const FailingCall opening{"clCreateContext", 0, CL_OUT_OF_RESOURCES};
  for (const Frame& frame : Decoder{}.decode(std::vector<Packet>(10, packet_of({})))) {
    EXPECT_EQ(frame.route, Route::libjpeg);
  }
  EXPECT_FALSE(FailingCall::has_struck());
}

TEST_F(Auto, AJobThatIsExpectedToBeLongStartsOnTheDevice) {
  Decoder decoder{{.threads = 2, .expected_bytes = 1'000'000'000}};
  EXPECT_EQ(decoder.decode(encode({})).route, Route::device);
}

TEST_F(Auto, ALongJobOfLargeFramesStartsOnTheDevice) {
  const Packet large = packet_of({.width = 3000, .height = 2000, .quality = 30});
  const auto first_route = [&](std::uint64_t frames, Size size) {
    const std::uint64_t bytes = frames * large.data.size();
    EXPECT_LT(bytes, 40'000'000); // So it is not their bytes that make the job long.
    return Decoder{{.size = size, .threads = 1, .expected_bytes = bytes}}.decode(large.data).route;
  };
  EXPECT_EQ(first_route(5, {30, 20}), Route::libjpeg);
  EXPECT_EQ(first_route(30, {30, 20}), Route::device);
  // Large outputs would need so much pinned memory that the device would not pay.
  EXPECT_EQ(first_route(30, {4500, 3000}), Route::libjpeg);
}

TEST_F(Auto, AJobOfFewBytesThatIsSlowOnTheCpuOpensTheDevice) {
  std::atomic<bool> has_opened = false;
  const QuirkyDriver driver{{.on_open = [&] { has_opened = true; }}};
  Decoder decoder{{.size = {1000, 1000}, .threads = 2, .expected_bytes = 70'000'000}};
  const Buffer jpeg = encode({});
  for (int frames = 0; !has_opened; ++frames) {
    ASSERT_LT(frames, 10'000); // These are far from enough bytes.
    decoder.decode(jpeg);
  }
  EXPECT_TRUE(decoder.configuration().device);
}

TEST_F(Auto, ALongJobMovesToTheDeviceWithoutWaitingForIt) {
  Gate opening;
  Gate building;
  const QuirkyDriver driver{{.on_open = opening.waiter(), .on_build = building.waiter()}};
  Decoder decoder{{.threads = 2}};
  for (Gate* gate : {&opening, &building}) {
    int frames_meanwhile = 0;
    decode_until(decoder, [&](const Frame& frame) {
      EXPECT_EQ(frame.route, Route::libjpeg);
      return *gate->is_reached && ++frames_meanwhile == 100;
    });
    gate->opened.set_value();
  }
  decode_until(decoder, [](const Frame& frame) { return frame.route == Route::device; });
  EXPECT_GT(decoder.configuration().batches_in_flight, 1);
}

TEST_F(Auto, AJobThatEndsWhileTheDeviceOpensDoesNotWaitForIt) {
  Gate opening;
  const QuirkyDriver driver{{.on_open = opening.waiter()}};
  {
    Decoder decoder{{.threads = 2}};
    decode_until(decoder, [&](const Frame& /*frame*/) { return opening.is_reached->load(); });
  }
  opening.opened.set_value();
  EXPECT_TRUE(Decoder{}.configuration().device);
}

TEST_F(Auto, ALongJobGoesOnIfTheDeviceFailsToOpen) {
  const FailingCall fault{"clCreateContext", 0, CL_OUT_OF_RESOURCES, FailingCall::always};
  int warnings = 0;
  Decoder decoder{{.threads = 2, .log = [&](LogLevel, std::string_view) { ++warnings; }}};
  decode_until(decoder, [&](const Frame& /*frame*/) { return warnings > 0; });
  EXPECT_FALSE(decoder.configuration().device);
  EXPECT_EQ(warnings, 1);
}

TEST_F(Auto, AnOutputForDeviceMemoryOpensTheDeviceWhileOtherThreadsDecode) {
  Decoder decoder{{.threads = 2}};
  const Packet for_host = packet_of({});
  Packet for_device = for_host;
  for_device.outputs = {{.memory = Memory::device}};
  for_device.stream = 1;
  constexpr int host_frames = 200;
  const auto send = [&](const Packet& packet, int count) {
    return std::jthread{[&decoder, &packet, count] {
      for (int sent = 0; sent < count; ++sent)
        EXPECT_TRUE(decoder.send(packet, std::chrono::minutes{2}));
    }};
  };
  const std::array senders{send(for_host, host_frames), send(for_device, 1)};
  for (int received = 0; received <= host_frames; ++received) {
    const Frame frame = decoder.try_receive(std::chrono::minutes{2}).value();
    EXPECT_TRUE(same_pixels(frame, reference_frame(for_host)));
    EXPECT_EQ(frame.memory, frame.stream == 1 ? Memory::device : Memory::host);
  }
}

/// Decodes healthy frames under `auto` on a device that does not work. Returns the last.
Frame expect_fallback(Memory memory) {
  std::vector<LogLevel> levels;
  Decoder decoder{{.memory = memory, .batch = 2, .log = [&](LogLevel level, std::string_view) {
                     levels.push_back(level);
                   }}};
  std::ignore = decoder.configuration(); // It opens the device.
  const std::vector<Packet> packets(20, packet_of({}));
  const std::vector<Frame> frames = decoder.decode(packets);
  for (const Frame& frame : frames) {
    EXPECT_EQ(frame.status, Status::clean) << frame.reason;
    EXPECT_EQ(frame.route, Route::libjpeg);
    EXPECT_TRUE(same_pixels(frame, reference_frame(packets[0])));
  }
  EXPECT_THAT(levels, testing::ElementsAre(LogLevel::warning));
  EXPECT_EQ(decoder.configuration().route, Route::libjpeg);
  return frames.back();
}

TEST_F(Auto, GoesOnWithLibjpegIfTheDeviceCannotBeUsed) {
  for (const auto& [function, arrives_in] : {std::pair{"clCreateContext", Memory::host},
                                             {"clCreateBuffer", Memory::host},
                                             {"clBuildProgram", Memory::device},
                                             {"clEnqueueNDRangeKernel", Memory::device}}) {
    SCOPED_TRACE(function);
    const FailingCall fault{function, 0, CL_OUT_OF_RESOURCES, FailingCall::always};
    EXPECT_EQ(expect_fallback(Memory::host).memory, Memory::host);
    EXPECT_EQ(expect_fallback(Memory::device).memory, arrives_in);
  }
}

TEST_F(Auto, GoesOnInHostMemoryIfTheDeviceIsLost) {
  const QuirkyDriver driver{{.failing_kernel = "iqzz_idct"}};
  const FailingCall fault{"clEnqueueWriteBufferRect", 0, CL_OUT_OF_RESOURCES, FailingCall::always};
  EXPECT_EQ(expect_fallback(Memory::device).memory, Memory::host);
}

TEST_F(Auto, ReturnsToTheDeviceAfterOneFailure) {
  Decoder decoder{{.memory = Memory::device, .log = [](LogLevel, std::string_view) {}}};
  for (int round = 0; round < 5; ++round) {
    const FailingCall fault{"clEnqueueNDRangeKernel", 0, CL_OUT_OF_RESOURCES};
    EXPECT_EQ(decoder.decode(encode({})).route, Route::libjpeg);
    EXPECT_NE(decoder.decode(encode({})).route, Route::libjpeg);
  }
}

TEST_F(Auto, NoLiveFrameWaitsForACompile) {
  Gate building;
  const QuirkyDriver driver{{.on_build = building.waiter()}};
  Decoder decoder{{.memory = Memory::device}};
  Packet packet = packet_of({});
  packet.is_live = true;
  packet.outputs = {{.size = {20, 10}}};
  const auto decode = [&] {
    EXPECT_TRUE(decoder.send(packet));
    std::optional<Frame> frame = decoder.try_receive(std::chrono::minutes{1});
    EXPECT_TRUE(frame && same_pixels(*frame, reference_frame(packet)));
    return frame.value_or(Frame{});
  };
  for (int count = 0; count < 10; ++count)
    EXPECT_EQ(decode().reason, "the kernels are being compiled");

  building.opened.set_value();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{2};
  while (decode().route == Route::libjpeg) ASSERT_LT(std::chrono::steady_clock::now(), deadline);
  const FailingCall no_more_builds{"clBuildProgram", 0, CL_BUILD_PROGRAM_FAILURE,
                                   FailingCall::always};
  EXPECT_NE(decode().route, Route::libjpeg);
}

TEST_F(Auto, IsNotForADeviceOrARouteThatWasNamed) {
  const FailingCall fault{"clBuildProgram", 0, CL_BUILD_PROGRAM_FAILURE, FailingCall::always};
  EXPECT_THROW(Decoder({.device = "0"}), Error);
  EXPECT_THROW(Decoder({.route = Route::host}), Error);
}

} // namespace
} // namespace mjpegcl::test
