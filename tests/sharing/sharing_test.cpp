// Frames in CUDA's memory, and in memory that the app has exported.
#include "sharing/cuda_app.hpp"
#include "support/frames.hpp"

#include <mjpegcl/opencl.hpp>
#include <mjpegcl/sharing.h>

#include <gmock/gmock.h>
#include <unistd.h>

#include <thread>

namespace mjpegcl::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

bool has_cuda() try { return cuda::uuid_of(0).has_value(); } catch (const Error&) {
  return false;
}

class Sharing : public RouteTest {
protected:
  void SetUp() override {
    if (!has_cuda()) GTEST_SKIP() << "no CUDA here";
    app = std::make_unique<CudaApp>();
  }
  void TearDown() override {
    if (app) {
      EXPECT_EQ(acquired_buffers().value_or(0), 0);
    }
  }

  [[nodiscard]] Buffer read(const Frame& frame, std::size_t plane) const {
    return app->read(cuda::plane(frame, plane), frame.planes[plane].row_bytes,
                     frame.planes[plane].height);
  }

  std::unique_ptr<CudaApp> app;
};
INSTANTIATE_TEST_SUITE_P(, Sharing, all_routes, route_name);

constexpr std::size_t row_bytes = 64 * 3; // Of the default recipe.
constexpr int rows = 48;
constexpr std::size_t picture_bytes = row_bytes * rows;

Buffer expected_pixels(const Packet& packet) {
  return plane_bytes(reference_frame({.data = packet.data}), 0);
}

Packet packet_into(std::shared_ptr<const SharedMemory> memory, unsigned seed, SharedPlane plane) {
  Packet packet = packet_of({.seed = seed});
  packet.destination = shared_destination(std::move(memory), {&plane, 1});
  return packet;
}

TEST_P(Sharing, CudaReadsEachPlaneOfAFrame) {
  const Options options = on_route({.format = PixelFormat::nv12, .memory = Memory::cuda});
  Decoder decoder{options};
  std::vector<Packet> packets{packet_of({.width = 333, .height = 77}), packet_of({}),
                              packet_of({.progressive = true})};
  const std::vector<Frame> frames = decoder.decode(packets);
  EXPECT_EQ(frames[0].route, GetParam());
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const Frame expected = reference_frame(packets[index], options);
    ASSERT_EQ(frames[index].memory, Memory::cuda) << frames[index].reason;
    for (const std::size_t plane : {0, 1}) {
      EXPECT_EQ(read(frames[index], plane), plane_bytes(expected, plane));
    }
    EXPECT_TRUE(same_pixels(opencl::download(frames[index]), expected));
  }
}

TEST_P(Sharing, OnePacketGivesOutputsInEachKindOfMemory) {
  Decoder decoder{on_route({.device = "cuda:0"})};
  Packet packet = packet_of({});
  packet.outputs = {{.memory = Memory::cuda, .size = {31, 17}}, {.memory = Memory::device}, {}};
  const Frame frame = decoder.decode({&packet, 1}).front();
  const Frame expected = reference_frame(packet);
  for (std::size_t number = 0; number < 3; ++number) {
    EXPECT_EQ(frame.output(number).memory, packet.outputs[number].memory);
    EXPECT_TRUE(same_pixels(frame.output(number), expected.output(number)));
  }
  EXPECT_EQ(read(frame, 0), plane_bytes(expected, 0));
  EXPECT_THROW(cuda::plane(frame.output(1), 0), Error);
  EXPECT_THROW(cuda::plane(frame, 1), Error);
  EXPECT_EQ(cuda::device(decoder), 0);
}

TEST_P(Sharing, AFrameIsNotOverwrittenWhileQueuedWorkReadsIt) {
  const Packet packet = packet_of({});
  const auto copy = app->allocate(picture_bytes);
  Decoder decoder{on_route({.memory = Memory::cuda})};
  {
    const Frame frame = decoder.decode(packet.data);
    app->stall(300ms);
    app->copy(copy->address(), cuda::plane(frame, 0).data, picture_bytes);
  }
  for (unsigned seed = 2; seed < 6; ++seed) decoder.decode(encode({.seed = seed}));
  EXPECT_EQ(app->read({copy->address(), row_bytes}, row_bytes, rows), expected_pixels(packet));
}

TEST_P(Sharing, AFrameOutlivesItsDecoderAndIsFreedOnlyAfterQueuedWork) {
  const Packet packet = packet_of({});
  const auto copy = app->allocate(picture_bytes);
  {
    const Frame frame = Decoder{on_route({.memory = Memory::cuda})}.decode(packet.data);
    app->stall(100ms);
    app->copy(copy->address(), cuda::plane(frame, 0).data, picture_bytes);
  }
  EXPECT_EQ(app->read({copy->address(), row_bytes}, row_bytes, rows), expected_pixels(packet));
}

TEST_P(Sharing, AnAllocatedBlockIsReusedOnlyAfterQueuedWork) {
  Decoder decoder{on_route({.device = "cuda"})};
  const auto copy = app->allocate(picture_bytes);
  const auto decode_to_new_block = [&](unsigned seed) {
    auto block = cuda::allocate(decoder, picture_bytes);
    const Packet packet = packet_into(block, seed, {0, row_bytes});
    EXPECT_EQ(decoder.decode({&packet, 1}).front().status, Status::clean);
    return block;
  };
  auto block = decode_to_new_block(1);
  std::uint8_t* const address = cuda::address(*block);
  app->stall(300ms);
  app->copy(copy->address(), address, picture_bytes);
  block.reset();

  decode_to_new_block(2);
  EXPECT_EQ(app->read({copy->address(), row_bytes}, row_bytes, rows),
            expected_pixels(packet_of({})));
  decoder.release_idle_memory();
  EXPECT_EQ(decoder.release_idle_memory(), 0);
}

TEST_P(Sharing, ManyBatchesWriteTheSlotsOfImportedMemory) {
  Decoder decoder{on_route({.device = "cuda", .batch = 3})};
  constexpr std::size_t pitch = row_bytes + 7;
  constexpr unsigned slots = 40;
  const auto theirs = app->allocate(slots * pitch * rows);
  const int descriptor = theirs->export_descriptor();
  const auto memory = import_memory(decoder, descriptor, theirs->size());
  EXPECT_EQ(close(descriptor), 0);

  std::vector<Packet> packets;
  packets.reserve(slots);
  for (unsigned slot = 0; slot < slots; ++slot) {
    packets.push_back(packet_into(memory, slot, {slot * pitch * rows, pitch}));
  }
  packets.push_back(packet_into(memory, 0, {theirs->size() - 1, pitch}));
  const std::vector<Frame> frames = decoder.decode(packets);
  for (unsigned slot = 0; slot < slots; ++slot) {
    EXPECT_EQ(frames[slot].route, GetParam()) << frames[slot].reason;
    EXPECT_EQ(app->read({theirs->address() + slot * pitch * rows, pitch}, row_bytes, rows),
              expected_pixels(packets[slot]));
  }
  EXPECT_THAT(frames.back().reason, HasSubstr("cannot hold"));
  EXPECT_THROW(cuda::address(*memory), Error);
  EXPECT_THROW(import_memory(decoder, -1, 1), Error);

  Decoder other{on_route({.device = "cuda"})};
  EXPECT_THAT(other.decode({packets.data(), 1}).front().reason, HasSubstr("context"));
}

TEST_P(Sharing, BlocksNeverOverlapAndAllComeBack) {
  Decoder decoder{on_route({.device = "cuda"})};
  std::mt19937 random{7};
  std::map<std::uint8_t*, std::pair<std::size_t, std::shared_ptr<const SharedMemory>>> blocks;
  for (int step = 0; step < 600; ++step) {
    const std::size_t size = 1 + random() % (step % 50 == 0 ? 40'000'000 : 1'000'000);
    auto block = cuda::allocate(decoder, size);
    std::uint8_t* const start = cuda::address(*block);
    const auto [at, is_new] = blocks.try_emplace(start, size, std::move(block));
    ASSERT_TRUE(is_new);
    ASSERT_TRUE(std::next(at) == blocks.end() || start + size <= std::next(at)->first);
    ASSERT_TRUE(at == blocks.begin() ||
                std::prev(at)->first + std::prev(at)->second.first <= start);
    if (blocks.size() > 40) blocks.erase(std::next(blocks.begin(), random() % blocks.size()));
  }
  std::ignore = app->read({blocks.begin()->first, 1}, 1, 1); // No work is queued after this.
  blocks.clear();
  std::this_thread::sleep_for(20ms);
  const std::size_t freed = decoder.release_idle_memory();
  EXPECT_GT(freed, 16'000'000);
  EXPECT_LT(freed, 300'000'000); // Over 500 MB were allocated in all.
  EXPECT_THAT([&] { cuda::allocate(decoder, SIZE_MAX); },
              ThrowsMessage<Error>(HasSubstr("largest")));
}

TEST_P(Sharing, BlocksOfAnEarlierSizeDoNotKeepLaterOnesFromBeingRecycled) {
  Decoder decoder{on_route({.device = "cuda"})};
  constexpr std::size_t earlier = std::size_t{64} << 20;
  constexpr std::size_t later = std::size_t{100} << 20;
  std::vector<std::shared_ptr<const SharedMemory>> blocks(10);
  for (auto& block : blocks) block = cuda::allocate(decoder, earlier);
  blocks.clear();
  cuda::allocate(decoder, later);
  EXPECT_EQ(decoder.release_idle_memory(), later + 6 * earlier); // Up to 512 MB are kept.
}

TEST_P(Sharing, TheCApiHasAllOfIt) {
  const Buffer jpeg = encode({});
  mjpegcl_options options{};
  options.struct_size = sizeof options;
  options.memory = MJPEGCL_MEMORY_CUDA;
  options.route = static_cast<mjpegcl_route>(GetParam());
  mjpegcl_decoder* decoder = nullptr;
  ASSERT_EQ(mjpegcl_decoder_create(&options, &decoder), MJPEGCL_OK);
  std::int32_t ordinal = -1;
  EXPECT_EQ(mjpegcl_cuda_device(decoder, &ordinal), MJPEGCL_OK);
  mjpegcl_device_info device{};
  device.struct_size = sizeof device;
  EXPECT_EQ(mjpegcl_decoder_get_device(decoder, &device), MJPEGCL_OK);
  EXPECT_THAT(device.uuid, testing::ElementsAreArray(cuda::uuid_of(ordinal).value()));

  const auto theirs = app->allocate(picture_bytes);
  const int descriptor = theirs->export_descriptor();
  std::array<mjpegcl_shared_memory*, 2> memories{};
  ASSERT_EQ(mjpegcl_import_memory(decoder, descriptor, theirs->size(), &memories[0]), MJPEGCL_OK);
  close(descriptor);
  ASSERT_EQ(mjpegcl_cuda_allocate(decoder, picture_bytes, &memories[1]), MJPEGCL_OK);
  std::array<mjpegcl_destination*, 3> destinations{};
  std::array<mjpegcl_packet, 3> packets{};
  for (std::size_t index = 0; index < packets.size(); ++index) {
    const mjpegcl_shared_plane plane{0, row_bytes};
    if (index < memories.size())
      mjpegcl_shared_destination(memories[index], &plane, 1, &destinations[index]);
    packets[index].struct_size = sizeof packets[index];
    packets[index].data = jpeg.data();
    packets[index].size = jpeg.size();
    packets[index].destination = destinations[index];
  }
  std::array<const mjpegcl_frame*, 3> frames{};
  ASSERT_EQ(mjpegcl_decoder_decode(decoder, packets.data(), 3, frames.data()), MJPEGCL_OK);

  std::array<std::uint8_t*, 3> addresses{theirs->address()};
  ASSERT_EQ(mjpegcl_cuda_address(memories[1], nullptr, &addresses[1]), MJPEGCL_OK);
  ASSERT_EQ(mjpegcl_frame_get_cuda_plane(frames[2], 0, nullptr, &addresses[2]), MJPEGCL_OK);
  for (std::uint8_t* address : addresses) {
    EXPECT_EQ(app->read({address, row_bytes}, row_bytes, rows), expected_pixels({.data = jpeg}));
  }
  std::ranges::for_each(frames, mjpegcl_frame_free);
  std::ranges::for_each(destinations, mjpegcl_destination_destroy);
  std::ranges::for_each(memories, mjpegcl_shared_memory_destroy);
  mjpegcl_decoder_destroy(decoder);
}

TEST(CannotShare, TheErrorNamesTheWayThatWorks) {
  const auto names_the_way = HasSubstr("decode to host memory");
  std::vector<Options> unable{{.route = Route::libjpeg}};
  if (!has_cuda()) {
    unable.push_back({.device = "cpu"});
    EXPECT_THAT([] { Decoder{{.memory = Memory::cuda}}; }, ThrowsMessage<Error>(names_the_way));
  }
  for (const Options& options : unable) {
    Decoder decoder{options};
    EXPECT_THAT([&] { import_memory(decoder, STDIN_FILENO, 1); },
                ThrowsMessage<Error>(names_the_way));
    EXPECT_THAT([&] { cuda::allocate(decoder, 1); }, ThrowsMessage<Error>(names_the_way));

    Packet packet = packet_of({});
    packet.outputs = {{.memory = Memory::cuda}, {}};
    const Frame frame = decoder.decode({&packet, 1}).front();
    EXPECT_EQ(frame.error, ErrorCode::unsupported);
    EXPECT_THAT(frame.reason, names_the_way);
    EXPECT_EQ(frame.output(1).status, Status::clean);
  }
}

} // namespace
} // namespace mjpegcl::test
