// Sending and receiving: order, back-pressure, owners, threads, memory and profiling.
#include "support/frames.hpp"

#include <gmock/gmock.h>

#include <future>
#include <map>
#include <thread>
#include <utility>

namespace mjpegcl::test {
namespace {

using namespace std::chrono_literals;

class Flow : public RouteTest {};
INSTANTIATE_TEST_SUITE_P(Routes, Flow, all_routes, route_name);

/// Clean, damaged, progressive and failed frames in turn.
std::vector<Packet> mixed_packets(std::size_t count) {
  const Buffer clean = encode({});
  const std::array kinds{Packet::from(clean),
                         Packet::from(erased(clean, clean.size() - 150, SIZE_MAX)),
                         packet_of({.width = 33, .height = 70, .seed = 2}),
                         packet_of({.progressive = true}), Packet::from({1, 2, 3})};
  std::vector<Packet> packets;
  while (packets.size() < count) {
    Packet& packet = packets.emplace_back(kinds.at(packets.size() % kinds.size()));
    packet.tag = packets.size() - 1;
    packet.timestamp = -7 * static_cast<std::int64_t>(packet.tag);
  }
  return packets;
}

void expect_frame_of(const Frame& frame, const Packet& packet) {
  const Frame expected = reference_frame(packet);
  EXPECT_EQ(frame.tag, packet.tag);
  EXPECT_EQ(frame.timestamp, packet.timestamp);
  EXPECT_EQ(frame.status, expected.status);
  if (expected.status != Status::failed) {
    EXPECT_TRUE(same_pixels(frame, expected));
  }
}

TEST_P(Flow, LongBatchesThatAreDraftedSideBySideKeepTheirOrder) {
  // A large frame does not fit the batch that it was taken for, so it and all behind it go back.
  const Packet large = packet_of({.width = 2000, .height = 1200, .content = Content::flat});
  std::vector<Packet> packets(12'000, packet_of({.width = 8, .height = 8}));
  for (std::size_t at = 2500; at < packets.size(); at += 1700) packets[at] = large;
  std::uint64_t received = 0;
  Decoder{on_route()}.decode(packets, [&](const Frame& frame) {
    ASSERT_EQ(frame.index, received++);
    if (frame.index % 100 == 0) expect_frame_of(frame, packets[frame.index]);
  });
  EXPECT_EQ(received, packets.size());
}

TEST_P(Flow, FramesComeInOrderAndBadOnesHarmNoOthers) {
  const std::vector<Packet> packets = mixed_packets(500);
  for (const int batch : {0, 1, 7}) {
    std::size_t next = 0;
    Decoder{on_route({.batch = batch})}.decode(packets, [&](const Frame& frame) {
      EXPECT_EQ(frame.index, next);
      expect_frame_of(frame, packets.at(next++));
    });
    EXPECT_EQ(next, packets.size());
  }
}

TEST_P(Flow, TheBoundOnFramesInFlightPushesBack) {
  Decoder decoder{on_route({.max_frames_in_flight = 3})};
  const Packet packet = packet_of({});
  EXPECT_FALSE(decoder.receive());
  EXPECT_FALSE(decoder.try_receive(1ms));
  for (int sent = 0; sent < 3; ++sent) EXPECT_TRUE(decoder.send(packet));
  EXPECT_FALSE(decoder.send(packet));
  EXPECT_FALSE(decoder.send(packet, 1ms));
  EXPECT_EQ(decoder.frames_in_flight(), 3);
  EXPECT_TRUE(decoder.receive());
  EXPECT_TRUE(decoder.send(packet));
}

TEST_P(Flow, AFrameIsDecodedWithNoFurtherCall) {
  Decoder decoder{on_route({.batch = 64})};
  std::promise<void> released;
  const Buffer jpeg = encode({});
  ASSERT_TRUE(decoder.send(
      {.data = jpeg, .owner = {jpeg.data(), [&](const void*) { released.set_value(); }}}));
  EXPECT_EQ(released.get_future().wait_for(2min), std::future_status::ready);
  EXPECT_TRUE(decoder.try_receive(2min));
}

TEST_P(Flow, ABufferThatIsReusedOnReleaseDoesNoHarm) {
  Decoder decoder{on_route({.max_frames_in_flight = 50})};
  const std::vector<Packet> packets = mixed_packets(50);
  std::vector<Buffer> captures(packets.size());
  for (Packet packet : packets) {
    Buffer& capture = captures[packet.tag] = {packet.data.begin(), packet.data.end()};
    packet.data = capture;
    packet.owner = {&capture, [](Buffer* done) { std::ranges::fill(*done, 0); }};
    ASSERT_TRUE(decoder.send(packet));
  }
  while (const std::optional<Frame> frame = decoder.receive()) {
    expect_frame_of(*frame, packets[frame->tag]);
    EXPECT_THAT(captures[frame->tag], testing::Each(0));
  }
}

TEST_P(Flow, ASentPacketNeedsAnOwner) {
  const Buffer jpeg = encode({});
  EXPECT_THROW(std::ignore = Decoder{on_route()}.send({.data = jpeg}), Error);
}

TEST_P(Flow, ResetDropsWhatIsInFlight) {
  Decoder decoder{on_route({.max_frames_in_flight = 40})};
  const Packet packet = packet_of({});
  for (int sent = 0; sent < 40; ++sent) ASSERT_TRUE(decoder.send(packet));
  decoder.reset();
  EXPECT_EQ(packet.owner.use_count(), 1);
  EXPECT_FALSE(decoder.receive());
  expect_frame_of(decoder.decode(packet.data), packet);
}

TEST_P(Flow, ResetMayRaceWithSend) {
  Decoder decoder{on_route({.batch = 4})}; // Each reset waits for the batches that are running.
  const Packet packet = packet_of({});
  {
    const std::jthread sender{[&](const std::stop_token& stop) {
      while (!stop.stop_requested()) std::ignore = decoder.send(packet, 1ms);
    }};
    std::uint64_t latest_index = 0;
    for (int round = 0; round < 30; ++round) {
      decoder.reset();
      const Frame frame = decoder.try_receive(2min).value();
      EXPECT_GE(frame.index, std::exchange(latest_index, frame.index + 1));
      expect_frame_of(frame, packet);
    }
  }
  decoder.reset();
  EXPECT_EQ(decoder.frames_in_flight(), 0);
  EXPECT_EQ(packet.owner.use_count(), 1);
}

TEST_P(Flow, AConsumerThatThrowsLeavesTheDecoderUsable) {
  Decoder decoder{on_route()};
  const std::vector<Packet> packets = mixed_packets(30);
  EXPECT_THROW(decoder.decode(packets, [](const Frame&) { throw std::range_error{"stop"}; }),
               std::range_error);
  EXPECT_EQ(decoder.decode(packets).size(), packets.size());
}

TEST_P(Flow, FramesOutliveTheirDecoder) {
  const std::vector<Packet> packets = mixed_packets(10);
  for (const Memory memory : {Memory::host, Memory::device}) {
    for (const Frame& frame : Decoder{on_route({.memory = memory})}.decode(packets)) {
      expect_frame_of(frame, packets[frame.tag]);
    }
  }
}

TEST_P(Flow, CamerasSendFromThreadsOfTheirOwn) {
  constexpr std::uint32_t cameras = 5;
  const std::vector<Packet> packets = mixed_packets(60);
  Decoder decoder{on_route()};
  std::vector<std::jthread> senders;
  senders.reserve(cameras);
  for (std::uint32_t camera = 0; camera < cameras; ++camera) {
    senders.emplace_back([&, camera] {
      for (Packet packet : packets) {
        packet.stream = camera;
        EXPECT_TRUE(decoder.send(packet, 2min));
      }
    });
  }
  std::array<std::size_t, cameras> next{};
  for (std::size_t count = 0; count < cameras * packets.size(); ++count) {
    const Frame frame = decoder.try_receive(2min).value();
    expect_frame_of(frame, packets.at(next.at(frame.stream)++));
  }
}

TEST_P(Flow, AFrameThatIsStuckDelaysOnlyItsOwnCamera) {
  Decoder decoder{on_route({.threads = 2, .max_frames_in_flight = 8})};
  const std::vector<Packet> packets = mixed_packets(2);
  decoder.decode(packets); // Builds the kernels.
  // The damaged frame cannot finish while its owner's deleter waits on a thread of the decoder's.
  std::promise<void> go_on;
  const auto wait = [ours = std::this_thread::get_id(), &go_on](const void*) {
    if (std::this_thread::get_id() != ours) go_on.get_future().wait();
  };
  bool stuck = false;
  for (int attempt = 0; attempt < 100 && !stuck; ++attempt) {
    ASSERT_TRUE(decoder.send({.data = packets[1].data, .owner = {&packets, wait}, .tag = 1}));
    stuck = !decoder.try_receive(300ms);
  }
  ASSERT_TRUE(stuck);
  Packet other = packets[0];
  other.stream = 1;
  ASSERT_TRUE(decoder.send(packets[0]));
  ASSERT_TRUE(decoder.send(other));
  EXPECT_EQ(decoder.receive().value().stream, 1);
  go_on.set_value();
  EXPECT_EQ(decoder.receive().value().tag, 1);
  EXPECT_EQ(decoder.receive().value().tag, 0);
}

TEST_P(Flow, SeparateDecodersRunSideBySide) {
  const std::vector<Packet> packets = mixed_packets(100);
  std::array<std::jthread, 3> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (const Frame& frame : Decoder{on_route()}.decode(packets)) {
        expect_frame_of(frame, packets[frame.tag]);
      }
    });
  }
}

constexpr Recipe vga{.width = 640, .height = 480};
constexpr std::size_t small_budget = 12 << 20;

TEST_P(Flow, ALongStreamStaysWithinItsBudget) {
  const std::vector<Packet> packets(200, packet_of(vga));
  const Frame expected = reference_frame(packets[0]);
  Decoder decoder{on_route({.memory_budget = small_budget})};
  decoder.decode(packets, [&](const Frame& frame) {
    EXPECT_EQ(frame.route, GetParam());
    EXPECT_TRUE(same_pixels(frame, expected));
  });
  EXPECT_THAT(
      decoder.configuration().peak_memory,
      testing::AllOf(testing::Gt(expected.planes[0].row_bytes * 480), testing::Le(small_budget)));
}

TEST_P(Flow, HeldFramesGiveAnErrorAndNothingIsLost) {
  Decoder decoder{on_route({.memory_budget = small_budget, .held_frames_timeout = 20ms})};
  const Packet packet = packet_of(vga);
  std::vector<Frame> held;
  try {
    while (held.size() < 100 && decoder.send(packet)) held.push_back(decoder.receive().value());
    FAIL() << "the budget was not kept";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::frames_held);
  }
  const std::size_t received = held.size();
  held.clear();
  const Frame frame = decoder.receive().value();
  EXPECT_EQ(frame.index, received);
  expect_frame_of(frame, packet);
}

/// Holds frames until the decoder has a packet that it finds no memory for.
std::vector<Frame> fill_the_budget(Decoder& decoder, const Packet& packet) {
  std::vector<Frame> held;
  EXPECT_THROW(while (decoder.send(packet)) held.push_back(decoder.receive().value()), Error);
  return held;
}

TEST_P(Flow, FramesThatWereHeldForLongAreNoErrorOnceDropped) {
  Decoder decoder{on_route({.memory_budget = small_budget, .held_frames_timeout = 1ms})};
  const Packet packet = packet_of(vga);
  for (int round = 0; round < 5; ++round) {
    std::vector<Frame> held = fill_the_budget(decoder, packet);
    std::this_thread::sleep_for(10ms);
    held.clear();
    EXPECT_EQ(decoder.receive().value().status, Status::clean);
  }
}

TEST_P(Flow, ReceiveWakesWhenAnotherThreadDropsAFrame) {
  Decoder decoder{on_route(
      {.memory_budget = small_budget, .held_frames_timeout = std::chrono::milliseconds::max()})};
  const Packet packet = packet_of(vga);
  std::vector<Frame> held{decoder.decode(packet.data)};
  while (decoder.send(packet)) {
    std::optional<Frame> frame = decoder.try_receive(200ms);
    if (!frame) break;
    held.push_back(std::move(*frame));
  }
  const std::jthread dropper{[&] {
    std::this_thread::sleep_for(20ms);
    held.clear();
  }};
  EXPECT_EQ(decoder.receive().value().status, Status::clean);
}

TEST_P(Flow, AFrameTooLargeForTheBudgetFallsBackOrFails) {
  const Packet packet = packet_of(vga);
  const Frame tight = Decoder{on_route({.memory_budget = 1 << 20})}.decode(packet.data);
  EXPECT_EQ(tight.route, Route::libjpeg);
  expect_frame_of(tight, packet);
  const Frame refused = Decoder{on_route({.memory_budget = 1 << 19})}.decode(packet.data);
  EXPECT_EQ(refused.error, ErrorCode::limit_exceeded);
  EXPECT_THAT(refused.reason, testing::HasSubstr("memory budget"));
}

TEST_P(Flow, EveryStageThatRanTookTime) {
  Decoder decoder{on_route({.profile = true})};
  const auto before = std::chrono::steady_clock::now();
  for (const Frame& frame : decoder.decode(std::vector<Packet>(40, packet_of(vga)))) {
    EXPECT_EQ(frame.status, Status::clean) << frame.reason;
  }
  std::map<Stage, std::chrono::nanoseconds> times;
  std::size_t downloaded = 0;
  for (const StageRun& run : decoder.take_profile()) {
    times[run.stage] += run.duration;
    if (run.stage == Stage::download) downloaded += run.bytes;
    EXPECT_TRUE(is_startup(run.stage) || run.begin > before) << name(run.stage);
  }
  std::vector stages{Stage::parse, Stage::allocate, Stage::libjpeg};
  if (GetParam() != Route::libjpeg) {
    stages = {Stage::parse, Stage::unstuff, Stage::idct, Stage::color, Stage::build_kernels};
    if (!decoder.configuration().device.value().shares_host_memory) {
      stages.insert(stages.end(), {Stage::upload, Stage::download});
      EXPECT_GE(downloaded, 40 * 640 * 480 * 3);
    }
  }
  if (GetParam() == Route::host) stages.push_back(Stage::huffman);
  if (GetParam() == Route::device) {
    stages.insert(stages.end(),
                  {Stage::find_blocks, Stage::repair, Stage::number_blocks, Stage::gather});
  }
  for (const Stage stage : stages) EXPECT_GT(times[stage], 0ns) << name(stage);
  EXPECT_TRUE(decoder.take_profile().empty());
}

} // namespace
} // namespace mjpegcl::test
