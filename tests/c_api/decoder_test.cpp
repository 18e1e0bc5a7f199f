#include "c_api/handles.hpp"

#include <thread>

namespace mjpegcl::test {
namespace {

/// For tests of the C layer alone, which need not wait for kernels to compile.
mjpegcl_options without_opencl() {
  auto options = sized<mjpegcl_options>();
  options.route = MJPEGCL_ROUTE_LIBJPEG;
  return options;
}

TEST(CDecoder, GivesExactFramesInOrderAndReleasesEachPacketOnce) {
  const Buffer jpeg = encode({});
  std::atomic<int> releases = 0;
  auto options = sized<mjpegcl_options>();
  options.route = MJPEGCL_ROUTE_DEVICE;
  options.max_frames_in_flight = 2;
  CDecoder decoder = create(options);

  std::vector<CFrame> frames;
  for (int index = 0; index < 5; ++index) {
    mjpegcl_packet packet = c_packet(jpeg, &releases);
    packet.timestamp = -index;
    packet.tag = 100 + index;
    packet.stream = 7;
    if (index >= 2) {
      ASSERT_EQ(mjpegcl_decoder_send(decoder.get(), &packet, 0), MJPEGCL_AGAIN);
      frames.push_back(receive(decoder));
    }
    ASSERT_EQ(mjpegcl_decoder_send(decoder.get(), &packet, 0), MJPEGCL_OK);
  }
  while (frames.size() < 5) frames.push_back(receive(decoder));
  EXPECT_EQ(releases, 5);
  const mjpegcl_frame* none = frames[0].get();
  EXPECT_EQ(mjpegcl_decoder_receive(decoder.get(), &none), MJPEGCL_END);
  EXPECT_EQ(none, nullptr);
  EXPECT_EQ(mjpegcl_decoder_try_receive(decoder.get(), 1, &none), MJPEGCL_AGAIN);

  decoder.reset();
  for (int index = 0; const CFrame& frame : frames) {
    ASSERT_TRUE(is_exact(frame, jpeg));
    EXPECT_EQ(frame->route, MJPEGCL_ROUTE_DEVICE);
    EXPECT_EQ(frame->index, index);
    EXPECT_EQ(frame->timestamp, -index);
    EXPECT_EQ(frame->tag, 100 + index++);
    EXPECT_EQ(frame->stream, 7);
  }
}

TEST(CDecoder, DecodesFromPacketMemoryThatOutlivesIt) {
  const Buffer jpeg = encode({});
  auto options = sized<mjpegcl_options>();
  options.route = MJPEGCL_ROUTE_DEVICE;
  CDecoder decoder = create(options);
  const mjpegcl_packet_memory* memory = nullptr;
  ASSERT_EQ(mjpegcl_decoder_allocate_for_packets(decoder.get(), jpeg.size(), &memory), MJPEGCL_OK);
  ASSERT_EQ(memory->size, jpeg.size());
  std::copy(jpeg.begin(), jpeg.end(), memory->data);

  std::atomic<int> releases = 0;
  mjpegcl_packet packet = c_packet(jpeg, &releases);
  packet.data = memory->data;
  ASSERT_EQ(mjpegcl_decoder_send(decoder.get(), &packet, 0), MJPEGCL_OK);
  EXPECT_TRUE(is_exact(receive(decoder), jpeg));
  decoder.reset();
  EXPECT_TRUE(std::equal(jpeg.begin(), jpeg.end(), memory->data));
  mjpegcl_packet_memory_free(memory);
}

TEST(CDecoder, WaitsWithoutLimitForAnotherThread) {
  const Buffer jpeg = encode({});
  std::atomic<int> releases = 0;
  auto options = without_opencl();
  options.max_frames_in_flight = 1;
  const CDecoder decoder = create(options);
  std::thread camera{[&] {
    const mjpegcl_packet packet = c_packet(jpeg, &releases);
    for (int count = 0; count < 50; ++count) {
      EXPECT_EQ(mjpegcl_decoder_send(decoder.get(), &packet, -1), MJPEGCL_OK);
    }
  }};
  for (int count = 0; count < 50; ++count) {
    const mjpegcl_frame* frame = nullptr;
    EXPECT_EQ(mjpegcl_decoder_try_receive(decoder.get(), -1, &frame), MJPEGCL_OK);
    mjpegcl_frame_free(frame);
  }
  camera.join();
  EXPECT_EQ(releases, 50);
}

TEST(CDecoder, DecodesABatchWithAStatusForEachFrame) {
  const Buffer whole = encode({});
  const Buffer cut{whole.begin(), whole.end() - 200};
  const Buffer junk(100, 0x55);
  std::atomic<int> releases = 0;
  const std::array packets{c_packet(whole, &releases), c_packet(cut), c_packet(junk)};
  std::array<const mjpegcl_frame*, 3> frames{};
  ASSERT_EQ(mjpegcl_decoder_decode(create().get(), packets.data(), 3, frames.data()), MJPEGCL_OK);
  const CFrame clean{frames[0]}, damaged{frames[1]}, failed{frames[2]};

  EXPECT_EQ(releases, 0);
  EXPECT_EQ(clean->status, MJPEGCL_STATUS_CLEAN);
  EXPECT_STREQ(clean->reason, "");
  EXPECT_EQ(damaged->status, MJPEGCL_STATUS_DAMAGED);
  EXPECT_TRUE(is_exact(damaged, cut));
  EXPECT_EQ(failed->status, MJPEGCL_STATUS_FAILED);
  EXPECT_EQ(failed->error, MJPEGCL_ERROR_INVALID_DATA);
  EXPECT_STRNE(failed->reason, "");
  EXPECT_EQ(failed->plane_count, 0);
}

TEST(CDecoder, NamesEveryFormatAsTheLibraryDoes) {
  const Buffer jpeg = encode({});
  for (const auto& [constant, format] : std::initializer_list<std::pair<int, PixelFormat>>{
           {MJPEGCL_FORMAT_RGB24, PixelFormat::rgb24},
           {MJPEGCL_FORMAT_BGR24, PixelFormat::bgr24},
           {MJPEGCL_FORMAT_RGBA, PixelFormat::rgba},
           {MJPEGCL_FORMAT_BGRA, PixelFormat::bgra},
           {MJPEGCL_FORMAT_GRAY, PixelFormat::gray},
           {MJPEGCL_FORMAT_YUV, PixelFormat::yuv},
           {MJPEGCL_FORMAT_NV12, PixelFormat::nv12},
           {MJPEGCL_FORMAT_YUV420P, PixelFormat::yuv420p}}) {
    auto options = without_opencl();
    options.format = constant;
    const CFrame frame = decode(create(options), c_packet(jpeg));
    ASSERT_TRUE(is_exact(frame, jpeg, {.format = format})) << name(format);
    EXPECT_EQ(frame->format, constant);
  }
}

TEST(CDecoder, HeedsScaleCropRangeAndLimits) {
  const Buffer jpeg = encode({});
  auto options = without_opencl();
  options.format = MJPEGCL_FORMAT_NV12;
  options.scale = 2;
  options.crop = {2, 4, 20, 10};
  options.output_range = MJPEGCL_RANGE_LIMITED;
  options.max_width = 64;
  const CDecoder decoder = create(options);
  const CFrame frame = decode(decoder, c_packet(jpeg));
  ASSERT_TRUE(is_exact(frame, jpeg,
                       {.format = PixelFormat::nv12,
                        .scale = 2,
                        .crop = Rect{2, 4, 20, 10},
                        .output_range = Range::limited}));
  EXPECT_EQ(frame->range, MJPEGCL_RANGE_LIMITED);
  EXPECT_EQ(frame->planes[1].vertical_subsampling, 2);
  EXPECT_EQ(decode(decoder, c_packet(encode({.width = 65})))->error, MJPEGCL_ERROR_LIMIT_EXCEEDED);
}

TEST(CDecoder, ResetReleasesWhatWasInFlight) {
  const Buffer jpeg = encode({});
  std::atomic<int> releases = 0;
  auto options = without_opencl();
  options.max_frames_in_flight = 8;
  const CDecoder decoder = create(options);
  const mjpegcl_packet packet = c_packet(jpeg, &releases);
  for (int count = 0; count < 8; ++count) mjpegcl_decoder_send(decoder.get(), &packet, 0);
  EXPECT_EQ(mjpegcl_decoder_reset(decoder.get()), MJPEGCL_OK);
  EXPECT_EQ(releases, 8);
  const mjpegcl_frame* frame = nullptr;
  EXPECT_EQ(mjpegcl_decoder_receive(decoder.get(), &frame), MJPEGCL_END);
}

TEST(CDecoder, KeepsAHostDestinationUntilItsFrameIsFreed) {
  const Buffer jpeg = encode({});
  Buffer memory(200 * 48, 0xAB);
  std::atomic<int> releases = 0;
  const mjpegcl_host_plane plane{memory.data(), memory.size(), 200};
  mjpegcl_destination* destination = nullptr;
  ASSERT_EQ(mjpegcl_host_destination(&plane, 1, count_release, &releases, &destination),
            MJPEGCL_OK);
  mjpegcl_packet packet = c_packet(jpeg);
  packet.destination = destination;
  CFrame frame = decode(create(), packet);
  mjpegcl_destination_destroy(destination);

  ASSERT_TRUE(is_exact(frame, jpeg));
  EXPECT_EQ(frame->planes[0].data, memory.data());
  EXPECT_EQ(memory[64 * 3], 0xAB);
  EXPECT_EQ(releases, 0);
  frame.reset();
  EXPECT_EQ(releases, 1);
}

TEST(CDecoder, LogsToTheCallersSink) {
  std::string text;
  auto options = without_opencl();
  options.log_user = &text;
  options.log = [](void* user, mjpegcl_log_level level, const char* message) {
    EXPECT_EQ(level, MJPEGCL_LOG_INFO);
    *static_cast<std::string*>(user) += message;
  };
  create(options);
  EXPECT_EQ(text, "");
  options.log_level = MJPEGCL_LOG_INFO;
  create(options);
  EXPECT_THAT(text, HasSubstr("libjpeg route"));
}

TEST(CDecoder, RefusesBadOptionsWithTheCause) {
  const auto expect_refusal = [](auto change, mjpegcl_result result, const char* cause) {
    auto options = sized<mjpegcl_options>();
    change(options);
    mjpegcl_decoder* decoder = nullptr;
    EXPECT_EQ(mjpegcl_decoder_create(&options, &decoder), result) << cause;
    EXPECT_THAT(mjpegcl_last_error(), HasSubstr(cause));
    EXPECT_EQ(decoder, nullptr);
  };
  expect_refusal([](auto& o) { o.struct_size = 0; }, MJPEGCL_ERROR_INVALID_ARGUMENT, "struct_size");
  expect_refusal([](auto& o) { o.format = -1; }, MJPEGCL_ERROR_INVALID_ARGUMENT, "format");
  expect_refusal([](auto& o) { o.input_range = 3; }, MJPEGCL_ERROR_INVALID_ARGUMENT, "input_range");
  expect_refusal([](auto& o) { o.scale = 3; }, MJPEGCL_ERROR_INVALID_ARGUMENT, "scale");
  expect_refusal([](auto& o) { o.device = "99"; }, MJPEGCL_ERROR_NO_DEVICE, "99");
  std::thread{[] { EXPECT_STREQ(mjpegcl_last_error(), ""); }}.join();
}

TEST(CDecoder, LeavesARefusedPacketWithTheCaller) {
  const Buffer jpeg = encode({});
  std::atomic<int> releases = 0;
  const CDecoder decoder = create(without_opencl());
  mjpegcl_packet packet = c_packet(jpeg, &releases);
  EXPECT_EQ(mjpegcl_decoder_send(nullptr, &packet, 0), MJPEGCL_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(mjpegcl_decoder_send(decoder.get(), nullptr, 0), MJPEGCL_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(releases, 0);
  packet.release = nullptr;
  EXPECT_EQ(mjpegcl_decoder_send(decoder.get(), &packet, 0), MJPEGCL_ERROR_INVALID_ARGUMENT);
  EXPECT_THAT(mjpegcl_last_error(), HasSubstr("release"));
}

TEST(CDecoder, TakesStructsOfALaterVersionUnlessTheyAskForMore) {
  struct LaterPacket : mjpegcl_packet {
    std::uint64_t addition;
  };
  const Buffer jpeg = encode({});
  std::array packets{LaterPacket{c_packet(jpeg), 0}, LaterPacket{c_packet(jpeg), 0}};
  for (LaterPacket& packet : packets) packet.struct_size = sizeof packet;
  const CDecoder decoder = create(without_opencl());
  std::array<const mjpegcl_frame*, 2> frames{};
  ASSERT_EQ(mjpegcl_decoder_decode(decoder.get(), packets.data(), 2, frames.data()), MJPEGCL_OK);
  for (const mjpegcl_frame* frame : frames) EXPECT_TRUE(is_exact(CFrame{frame}, jpeg));

  packets[1].addition = 1;
  EXPECT_EQ(mjpegcl_decoder_decode(decoder.get(), packets.data(), 2, frames.data()),
            MJPEGCL_ERROR_UNSUPPORTED);
  EXPECT_THAT(frames, testing::Each(nullptr));
}

} // namespace
} // namespace mjpegcl::test
