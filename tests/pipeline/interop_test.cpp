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
      const Buffer jpeg = encode({.width = 60 + static_cast<int>(number), .seed = number});
      Packet& packet = packets.emplace_back(
          Packet::from(number % 7 == 6 ? erased(jpeg, jpeg.size() - 99, SIZE_MAX) : jpeg));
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
