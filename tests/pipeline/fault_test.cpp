// Injected faults: each gives a clear error or a recovery, never a hang or wrong pixels.
#include "opencl/api.hpp"
#include "support/fake_opencl.hpp"
#include "support/frames.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

namespace mjpegcl::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Faults : public RouteTest {};
INSTANTIATE_TEST_SUITE_P(Routes, Faults, kernel_routes, route_name);

/// Returns how many frames failed. The decoder must be whole again afterwards.
int decode_with_fault(Decoder& decoder, const std::vector<Packet>& packets, ErrorCode code,
                      const char* reason) {
  int failed = 0;
  for (const Frame& frame : decoder.decode(packets)) {
    if (frame.status == Status::failed) {
      EXPECT_EQ(frame.error, code);
      EXPECT_THAT(frame.reason, HasSubstr(reason));
      ++failed;
    } else {
      EXPECT_TRUE(same_pixels(frame, reference_frame(packets[frame.index % packets.size()])));
    }
  }
  return failed;
}

TEST_P(Faults, AFailedOpenClCallFailsOnlyItsBatch) {
  const std::vector<Packet> packets(12, packet_of({}));
  for (const char* function : {"clCreateKernel", "clSetKernelArg", "clEnqueueNDRangeKernel",
                               "clFlush", "clWaitForEvents"}) {
    for (int skipped = 0; skipped < 5; ++skipped) {
      SCOPED_TRACE(function + std::to_string(skipped));
      Decoder decoder{on_route({.batch = 2})};
      {
        const FailingCall fault{function, skipped, CL_OUT_OF_RESOURCES};
        const int failed = decode_with_fault(decoder, packets, ErrorCode::out_of_memory, function);
        EXPECT_TRUE(skipped > 0 || FailingCall::has_struck());
        EXPECT_EQ(failed > 0, FailingCall::has_struck());
        EXPECT_LE(failed, 2);
      }
      EXPECT_EQ(decode_with_fault(decoder, packets, ErrorCode::none, ""), 0);
    }
  }
}

TEST_P(Faults, AFailedUploadOrDownloadFailsOnlyItsBatch) {
  const GpuDisguise disguise;
  Decoder decoder{on_route()};
  const std::vector<Packet> packets{packet_of({})};
  // A batch has one upload. It downloads the faults that the kernels found, and then the pixels.
  for (const auto& [function, skipped] : {std::pair{"clEnqueueWriteBuffer", 0},
                                          {"clEnqueueReadBuffer", 0},
                                          {"clEnqueueReadBuffer", 1}}) {
    EXPECT_EQ(decode_with_fault(decoder, packets, ErrorCode::none, ""), 0);
    const FailingCall fault{function, skipped, CL_INVALID_OPERATION};
    EXPECT_EQ(decode_with_fault(decoder, packets, ErrorCode::device_failure, function), 1);
  }
  EXPECT_EQ(decode_with_fault(decoder, packets, ErrorCode::none, ""), 0);
}

TEST_P(Faults, AKernelThatFailsAfterItIsQueuedFailsItsFrames) {
  Decoder decoder{on_route({.size = {20, 20}})};
  const Packet packet = packet_of({.color_space = ColorSpace::gray});
  for (const char* kernel : {"iqzz_idct", "write_output", "resize_across"}) {
    const QuirkyDriver driver{{.failing_kernel = kernel}};
    const Frame frame = decoder.decode(packet.data);
    EXPECT_EQ(frame.status, Status::failed) << kernel;
    EXPECT_THAT(frame.reason, HasSubstr("failed on the device"));
  }
  EXPECT_TRUE(
      same_pixels(decoder.decode(packet.data), reference_frame(packet, {.size = {20, 20}})));
}

TEST(Faults, AHangThatOnlyABlockingWaitReportsEndsThePolling) {
  Decoder decoder{{.route = Route::host}};
  const QuirkyDriver driver{{.hangs = true}};
  EXPECT_EQ(decoder.decode(encode({})).error, ErrorCode::device_failure);
}

TEST_P(Faults, KernelsThatAllowOnlySmallWorkGroupsGetThem) {
  const QuirkyDriver driver{{.kernel_group_limit = 12}};
  expect_exact(std::vector<Recipe>{{.width = 300, .height = 200}}, on_route({.size = {50, 50}}));
}

TEST_P(Faults, AFailedAllocationFreesIdleBuffersAndIsTriedAgain) {
  const std::vector<Packet> large{packet_of({.width = 640, .height = 480})};
  Decoder untouched{on_route()};
  untouched.decode(large);
  const std::size_t needed = untouched.release_idle_memory();
  EXPECT_GT(needed, 640 * 480 * 3);
  EXPECT_EQ(untouched.release_idle_memory(), 0);

  for (const char* function : {"clCreateBuffer", "clEnqueueMapBuffer"}) {
    Decoder decoder{on_route()};
    decoder.decode(encode({}));
    {
      const FailingCall fault{function, 0, CL_MEM_OBJECT_ALLOCATION_FAILURE};
      EXPECT_EQ(decode_with_fault(decoder, large, ErrorCode::none, ""), 0);
      EXPECT_TRUE(FailingCall::has_struck());
    }
    EXPECT_EQ(decoder.release_idle_memory(), needed) << "the small frame's buffers were kept";
    const FailingCall fault{function, 0, CL_MEM_OBJECT_ALLOCATION_FAILURE, FailingCall::always};
    EXPECT_EQ(decode_with_fault(decoder, large, ErrorCode::out_of_memory, function), 1);
  }
}

TEST_P(Faults, AFailedAllocationFailsOnlyItsFrames) {
  const std::vector<Packet> packets{packet_of({.width = 640, .height = 480}),
                                    packet_of({.width = 640, .height = 480, .progressive = true})};
  int failed = 0;
  for (int skipped = 0; skipped < 12; ++skipped) {
    Decoder decoder{on_route({.memory = static_cast<Memory>(skipped % 2)})};
    decoder.decode(encode({}));
    std::vector<Frame> frames;
    {
      const FailingAllocation fault{skipped / 2};
      frames = decoder.decode(packets);
    }
    for (std::size_t index = 0; index < frames.size(); ++index) {
      failed += frames[index].error == ErrorCode::out_of_memory ? 1 : 0;
      EXPECT_TRUE(frames[index].error == ErrorCode::out_of_memory ||
                  same_pixels(frames[index], reference_frame(packets[index])));
    }
  }
  EXPECT_GT(failed, 0);
}

TEST(KernelCache, IsUsedAndMayBeCorruptOrUnwritable) {
  const fs::path folder = fs::temp_directory_path() / ("mjpegcl-test-" + std::to_string(getpid()));
  const auto log_of_a_run = [](const fs::path& cache) {
    std::string log;
    expect_exact(std::vector<Recipe>{{}},
                 {.route = Route::host,
                  .kernel_cache = cache,
                  .log = [&](LogLevel, std::string_view line) { log += line; },
                  .log_level = LogLevel::debug});
    return log;
  };
  EXPECT_THAT(log_of_a_run(folder), HasSubstr("compiled"));
  EXPECT_THAT(log_of_a_run(folder), testing::Not(HasSubstr("compiled")));

  fs::path some_file;
  for (const fs::path& file : fs::directory_iterator{folder}) {
    std::fstream{some_file = file}.seekp(100) << "not a kernel";
  }
  EXPECT_THAT(log_of_a_run(folder), testing::Not(HasSubstr("loaded")));
  EXPECT_THAT(log_of_a_run(folder), testing::Not(HasSubstr("compiled")));
  EXPECT_THAT(log_of_a_run(some_file / "below"), HasSubstr("cannot cache"));
  fs::remove_all(folder);

  // With its own cache on a full disk, a driver may not be able to hand out the binary.
  const FailingCall fault{"clGetProgramInfo", 0, CL_OUT_OF_RESOURCES, FailingCall::always};
  EXPECT_THAT(log_of_a_run(folder), HasSubstr("cannot cache"));
}

TEST(Options, TheAutomaticRouteIsTheFastestForTheDevice) {
  const Packet packet = packet_of({});
  Decoder decoder{{.memory = Memory::device}};
  const bool is_gpu = decoder.configuration().device.value().type == DeviceType::gpu;
  const Frame frame = decoder.decode(packet.data);
  EXPECT_EQ(frame.route, is_gpu ? Route::device : Route::libjpeg);
  EXPECT_EQ(frame.memory, Memory::device);
  EXPECT_TRUE(same_pixels(frame, reference_frame(packet)));
}

TEST(Options, ThatMakeNoSenseAreRefused) {
  for (const Options& options : std::vector<Options>{{.scale = 3},
                                                     {.scale = 0},
                                                     {.crop = Rect{0, 0, 0, 1}},
                                                     {.crop = Rect{-1, 0, 1, 1}},
                                                     {.size = {-1, 0}},
                                                     {.size = {16385, 0}},
                                                     {.filter = static_cast<Filter>(9)},
                                                     {.threads = -1},
                                                     {.limits = {.max_scans = 0}},
                                                     {.tuning = {.work_group_size = 5000}}}) {
    EXPECT_THROW(Decoder{options}, Error);
  }
}

TEST(Options, ADeviceThatIsNotThereListsThoseThatAre) {
  EXPECT_THAT([] { Decoder({.device = "99"}); },
              testing::ThrowsMessage<Error>(HasSubstr(devices().at(0).name)));
}

TEST(Options, NothingIsLoggedByDefault) {
  int lines = 0;
  Decoder decoder{{.device = "0", .log = [&](LogLevel, std::string_view) { ++lines; }}};
  decoder.decode(encode({}));
  decoder.decode(Buffer{1, 2, 3});
  EXPECT_EQ(lines, 0);
}

/// CTest runs this one with the loader pointed at no drivers.
TEST(DISABLED_NoDevice, MeansLibjpegAndOneWarning) {
  ASSERT_TRUE(devices().empty());
  std::vector<LogLevel> levels;
  Decoder decoder{{.memory = Memory::device,
                   .log = [&](LogLevel level, std::string_view) { levels.push_back(level); }}};
  for (const Frame& frame : decoder.decode(std::vector<Packet>(3, packet_of({})))) {
    EXPECT_EQ(frame.route, Route::libjpeg);
    EXPECT_EQ(frame.memory, Memory::host);
    EXPECT_TRUE(same_pixels(frame, reference_frame(packet_of({}))));
  }
  EXPECT_THAT(levels, testing::ElementsAre(LogLevel::warning));
  EXPECT_THAT([] { Decoder({.route = Route::host}); },
              testing::ThrowsMessage<Error>(HasSubstr("only the libjpeg route")));
}

} // namespace
} // namespace mjpegcl::test
