// The app's context, queues and memory.
#include "opencl/device.hpp"
#include "support/frames.hpp"

#include <mjpegcl/opencl.hpp>

#include <gmock/gmock.h>

namespace mjpegcl::test {
namespace {

using namespace std::chrono_literals;

constexpr std::uint8_t canary = 0xA5;

class Interop : public RouteTest {
protected:
  [[nodiscard]] Decoder make_decoder(Options options = {.memory = Memory::device}) const {
    options.context = opencl::adopt(app.context(), app.device());
    return Decoder{on_route(options)};
  }

  [[nodiscard]] cl::Buffer canaries(std::size_t size) const {
    Buffer bytes(size, canary);
    return {app.context, CL_MEM_COPY_HOST_PTR, size, bytes.data()};
  }

  [[nodiscard]] Buffer read(const cl::Buffer& buffer) const {
    Buffer bytes(buffer.getInfo<CL_MEM_SIZE>());
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
    return bytes;
  }

  opencl::Device app = opencl::open_device("auto").value();
  cl::CommandQueue queue{app.context, app.device};
};
INSTANTIATE_TEST_SUITE_P(Routes, Interop, all_routes, route_name);

/// Canaries that end with the last pixel of a plane.
Buffer laid_out(const Plane& plane, std::size_t offset, std::size_t pitch) {
  Buffer bytes(offset + pitch * (plane.height - 1) + plane.row_bytes, canary);
  for (int y = 0; y < plane.height; ++y)
    std::ranges::copy(plane.row(y), &bytes[offset + y * pitch]);
  return bytes;
}

/// Forty frames with a buffer for each plane: more than one launch can write.
TEST_P(Interop, DestinationsGetThePictureAndNothingElse) {
  for (const PixelFormat format : {PixelFormat::rgb24, PixelFormat::nv12}) {
    std::vector<Packet> packets;
    std::vector<Buffer> expected;
    std::vector<std::pair<std::shared_ptr<Buffer>, cl::Buffer>> written; // One or the other.
    for (unsigned number = 0; number < 40; ++number) {
      // The kernels take these damaged frames at first, and then hand them to libjpeg-turbo.
      const Buffer jpeg = encode({.width = 60 + static_cast<int>(number), .seed = number});
      const Buffer invalid_code{0xFF, 0, 0xFF, 0, 0xFF, 0, 0xFF, 0};
      Packet& packet = packets.emplace_back(
          Packet::from(number % 7 == 6 ? inserted(jpeg, scan_position(jpeg), invalid_code) : jpeg));
      const Frame reference = reference_frame(packet, {.format = format});
      std::vector<HostPlane> host_planes;
      std::vector<opencl::DevicePlane> device_planes;
      for (const Plane& plane : std::span{reference.planes}.first(reference.plane_count)) {
        const std::size_t offset = number % 17;
        const std::size_t pitch = plane.row_bytes + number % 5;
        const std::size_t size = expected.emplace_back(laid_out(plane, offset, pitch)).size();
        if (number % 10 < 3) {
          const auto memory = std::make_shared<Buffer>(size, canary);
          host_planes.push_back({std::span{*memory}.subspan(offset), pitch});
          written.emplace_back(memory, cl::Buffer{});
        } else {
          const cl::Buffer buffer = canaries(size);
          device_planes.push_back({buffer(), offset, pitch});
          written.emplace_back(nullptr, buffer);
        }
      }
      packet.destination = device_planes.empty() ? host_destination(host_planes)
                                                 : opencl::device_destination(device_planes);
    }
    for (const Frame& frame : make_decoder({.format = format}).decode(packets)) {
      EXPECT_EQ(frame.route, frame.index % 7 == 6 ? Route::libjpeg : GetParam()) << frame.reason;
      EXPECT_TRUE(same_pixels(frame, reference_frame(packets[frame.index], {.format = format})));
      EXPECT_EQ(frame.memory, frame.index % 10 < 3 ? Memory::host : Memory::device);
    }
    for (std::size_t plane = 0; plane < expected.size(); ++plane) {
      const auto& [memory, buffer] = written[plane];
      EXPECT_TRUE((memory ? *memory : read(buffer)) == expected[plane])
          << name(format) << ", plane " << plane;
    }
  }
}

TEST_P(Interop, ADestinationThatDoesNotFitIsLeftAlone) {
  constexpr std::size_t pitch = std::size_t{64} * 3;
  const cl::Buffer buffer = canaries(pitch * 48);
  const cl::Context other{app.device};
  const cl::Buffer foreign{other, CL_MEM_READ_WRITE, pitch * 48};
  Decoder decoder = make_decoder();
  for (const opencl::DevicePlane& plane : {opencl::DevicePlane{buffer(), 1, pitch},
                                           {buffer(), 0, pitch - 1},
                                           {buffer(), 0, pitch + 1},
                                           {buffer(), SIZE_MAX, pitch},
                                           {buffer(), 0, SIZE_MAX},
                                           {foreign(), 0, pitch}}) {
    Packet packet = packet_of({});
    packet.destination = opencl::device_destination({&plane, 1});
    const Frame frame = decoder.decode(std::span{&packet, 1}).front();
    EXPECT_EQ(frame.error, ErrorCode::invalid_argument);
    EXPECT_THAT(frame.reason, testing::HasSubstr("destination"));
  }
  EXPECT_THAT(read(buffer), testing::Each(canary));
}

TEST_P(Interop, ADestinationIsWrittenAfterTheAppsEvents) {
  Packet packet = packet_of({});
  const Buffer expected = plane_bytes(reference_frame(packet), 0);
  Decoder decoder = make_decoder();
  decoder.decode(packet.data);

  const cl::Buffer buffer = canaries(expected.size());
  cl::UserEvent gate{app.context};
  const std::vector<cl::Event> after_gate{gate};
  cl::Event filled;
  queue.enqueueFillBuffer(buffer, cl_uchar{0}, 0, expected.size(), &after_gate, &filled);
  queue.flush();
  const opencl::DevicePlane plane{buffer(), 0, std::size_t{64} * 3};
  packet.destination = opencl::device_destination({&plane, 1}, {&filled(), 1});
  ASSERT_TRUE(decoder.send(packet));
  EXPECT_FALSE(decoder.try_receive(100ms));
  gate.setStatus(CL_COMPLETE);
  EXPECT_EQ(decoder.receive().value().status, Status::clean);
  EXPECT_TRUE(read(buffer) == expected);
}

TEST_P(Interop, AnEventHoldsUpOrFailsOnlyItsOwnFrame) {
  Decoder decoder = make_decoder({.memory = Memory::device, .max_frames_in_flight = 40});
  const Packet plain = packet_of({});
  decoder.decode(plain.data);
  const cl::Buffer buffer = canaries(std::size_t{64} * 48 * 3);
  const opencl::DevicePlane plane{buffer(), 0, std::size_t{64} * 3};
  for (const bool fails : {false, true}) {
    cl::UserEvent gate{app.context};
    if (fails) gate.setStatus(-1);
    Packet gated = plain;
    gated.destination = opencl::device_destination({&plane, 1}, {&gate(), 1});
    for (int sent = 0; sent < 20; ++sent) ASSERT_TRUE(decoder.send(plain));
    ASSERT_TRUE(decoder.send(gated));
    for (int received = 0; received < 20; ++received) {
      const std::optional<Frame> frame = decoder.try_receive(30s);
      EXPECT_TRUE(frame && frame->status == Status::clean);
    }
    if (!fails) gate.setStatus(CL_COMPLETE);
    EXPECT_EQ(decoder.receive().value().status, fails ? Status::failed : Status::clean);
  }
}

class GatedInterop : public Interop {
protected:
  /// The packet, for a destination that is written only once the gate is open.
  [[nodiscard]] Packet behind_gate(Packet packet) const {
    const cl::Buffer buffer = canaries(std::size_t{64} * 48 * 3);
    const opencl::DevicePlane plane{buffer(), 0, std::size_t{64} * 3};
    packet.destination = opencl::device_destination({&plane, 1}, {&gate(), 1});
    return packet;
  }

  cl::UserEvent gate{app.context};
};
INSTANTIATE_TEST_SUITE_P(Routes, GatedInterop, all_routes, route_name);

TEST_P(GatedInterop, FramesThatWaitHoldNoThread) {
  Decoder decoder = make_decoder({.threads = 2, .max_frames_in_flight = 8});
  const Buffer large = encode({.width = 640, .height = 480});
  const Packet progressive = packet_of({.progressive = true});
  ASSERT_TRUE(decoder.send(Packet::from(erased(large, large.size() - 150, SIZE_MAX))));
  for (int sent = 0; sent < 2; ++sent) ASSERT_TRUE(decoder.send(behind_gate(progressive)));
  const std::optional<Frame> first = decoder.try_receive(1min);
  gate.setStatus(CL_COMPLETE);
  EXPECT_EQ(first.value().status, Status::damaged);
  for (int received = 0; received < 2; ++received) {
    EXPECT_TRUE(same_pixels(decoder.receive().value(), reference_frame(progressive)));
  }
}

TEST_P(GatedInterop, FramesThatWaitStallNoOtherStream) {
  Decoder decoder = make_decoder({.threads = 2});
  Packet plain = packet_of({});
  // The first stream takes all the room that it is given. Only its even frames wait themselves.
  std::uint64_t parked = 0;
  while (decoder.send(parked % 2 == 0 ? behind_gate(plain) : plain, 20ms)) ++parked;
  ASSERT_GE(parked, 3);

  plain.stream = 1;
  for (int round = 0; round < 20; ++round) {
    EXPECT_TRUE(decoder.send(plain, 30s));
    const std::optional<Frame> frame = decoder.try_receive(30s);
    EXPECT_TRUE(frame && frame->stream == 1);
  }
  gate.setStatus(CL_COMPLETE);
  for (std::uint64_t index = 0; index < parked; ++index) {
    const Frame frame = decoder.receive().value();
    EXPECT_EQ(frame.index, index);
    EXPECT_EQ(frame.route, GetParam());
    EXPECT_TRUE(same_pixels(frame, reference_frame(plain)));
  }
}

TEST_P(GatedInterop, ResetDropsFramesThatWait) {
  Decoder decoder = make_decoder();
  const Packet packet = behind_gate(packet_of({}));
  ASSERT_TRUE(decoder.send(packet));
  EXPECT_FALSE(decoder.try_receive(20ms));
  decoder.reset();
  EXPECT_EQ(packet.destination.use_count(), 1);
  EXPECT_EQ(decoder.decode(packet.data).status, Status::clean);
  gate.setStatus(CL_COMPLETE);
}

TEST_P(GatedInterop, MemoryThatTheAppHasFinishedReadingEndsAWait) {
  Decoder decoder = make_decoder(
      {.memory = Memory::device, .memory_budget = 1 << 20, .held_frames_timeout = 1min});
  const Packet packet = packet_of({.width = 200, .height = 150});
  decoder.decode(packet.data);
  const std::vector<cl::Event> after_gate{gate};
  queue.enqueueBarrierWithWaitList(&after_gate);
  while (decoder.send(packet)) {
    const std::optional<Frame> frame = decoder.try_receive(200ms);
    if (!frame) break;
    opencl::plane(*frame, 0, queue());
  }
  gate.setStatus(CL_COMPLETE);
  EXPECT_EQ(decoder.receive().value().status, Status::clean);
}

/// The slots of a tensor of float16 on the device, at an offset that is a whole sample and no more.
TEST_P(Interop, OutputsFillTheSlotsOfATensor) {
  constexpr std::size_t slots = 6;
  constexpr std::size_t pitch = 2 * 21;
  constexpr std::size_t plane_size = pitch * 10;
  const cl::Buffer tensor = canaries(2 + slots * 3 * plane_size + 2);
  const auto slot_at = [&](std::size_t offset) {
    const std::array<opencl::DevicePlane, 3> planes{{{tensor(), offset, pitch},
                                                     {tensor(), offset + plane_size, pitch},
                                                     {tensor(), offset + 2 * plane_size, pitch}}};
    return opencl::device_destination(planes);
  };
  std::vector<Packet> packets;
  Buffer expected(2, canary);
  for (unsigned slot = 0; slot < slots; ++slot) {
    Packet& packet = packets.emplace_back(packet_of({.progressive = slot == 3, .seed = slot}));
    packet.outputs.assign(2, {.format = PixelFormat::rgb_planar,
                              .crop = Rect{static_cast<int>(slot), 3, 50, 40},
                              .size = {21, 10},
                              .mirror = slot % 2 == 1,
                              .sample_type = SampleType::float16});
    packet.outputs[0].destination = slot_at(expected.size());
    packet.outputs[1].destination = slot_at(1);
    const Frame reference = reference_frame(packet);
    for (std::size_t plane = 0; plane < 3; ++plane) {
      expected = inserted(expected, expected.size(), plane_bytes(reference, plane));
    }
  }
  for (const Frame& frame : make_decoder().decode(packets)) {
    EXPECT_EQ(frame.route, frame.index == 3 ? Route::libjpeg : GetParam()) << frame.reason;
    EXPECT_THAT(frame.output(1).reason, testing::HasSubstr("multiples of a sample's size"));
  }
  EXPECT_TRUE(read(tensor) == inserted(expected, expected.size(), {canary, canary}));
}

TEST_P(Interop, ABufferIsNotReusedWhileTheAppsCommandsWait) {
  const Packet packet = packet_of({});
  const Buffer expected = plane_bytes(reference_frame(packet), 0);
  Decoder decoder = make_decoder();
  EXPECT_EQ(opencl::context(decoder), app.context());
  EXPECT_EQ(opencl::device(decoder), app.device());
  for (const bool as_sub_buffer : {false, true}) {
    const cl::Buffer copy = canaries(expected.size());
    cl::UserEvent gate{app.context};
    const std::vector<cl::Event> after_gate{gate};
    {
      const Frame frame = decoder.decode(packet.data);
      const cl::Buffer source = as_sub_buffer
                                    ? cl::Buffer{opencl::create_plane_buffer(frame, 0, queue())}
                                    : cl::Buffer{opencl::plane(frame, 0, queue()).buffer, true};
      queue.enqueueCopyBuffer(source, copy, as_sub_buffer ? 0 : frame.planes[0].offset, 0,
                              expected.size(), &after_gate);
    }
    for (unsigned seed = 2; seed < 6; ++seed) decoder.decode(encode({.seed = seed}));
    gate.setStatus(CL_COMPLETE);
    EXPECT_TRUE(read(copy) == expected) << as_sub_buffer;
  }
}

TEST_P(Interop, APlaneBufferStartsAtThePlaneAndKeepsIt) {
  const std::vector<Packet> packets{packet_of({.seed = 1}), packet_of({.seed = 2}),
                                    packet_of({.seed = 3}), packet_of({.seed = 4})};
  const cl::Buffer chroma{opencl::create_plane_buffer(
      make_decoder({.format = PixelFormat::nv12, .memory = Memory::device}).decode(packets).back(),
      1, queue())};
  EXPECT_TRUE(read(chroma) ==
              plane_bytes(reference_frame(packets.back(), {.format = PixelFormat::nv12}), 1));
}

TEST_P(Interop, AFrameInHostMemoryHasNoDevicePlane) {
  EXPECT_THROW(opencl::plane(make_decoder({}).decode(encode({})), 0, queue()), Error);
}

} // namespace
} // namespace mjpegcl::test
