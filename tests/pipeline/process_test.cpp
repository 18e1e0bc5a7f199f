// What happens to the whole process: fork(), exit(), and limits on its memory. Each test runs in a
// new process that has not used OpenCL yet.
#include "opencl/device.hpp"
#include "support/fake_opencl.hpp"
#include "support/frames.hpp"

#include <mjpegcl/opencl.hpp>

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <thread>

namespace mjpegcl::test {
namespace {

using namespace std::chrono_literals;

// ThreadSanitizer cannot follow a fork, and the sanitizers reserve terabytes of address space.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

[[noreturn]] void exit_with_verdict() {
  _exit(testing::Test::HasFailure() ? 1 : 0);
}

void expect_success_in_a_new_process(void (*body)()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  constexpr unsigned seconds_until_a_hang = 120;
  EXPECT_EXIT((alarm(seconds_until_a_hang), body(), exit_with_verdict()),
              testing::ExitedWithCode(0), "");
}

void expect_success_in_a_fork(const std::function<void()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    body();
    exit_with_verdict();
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Process, AForkedChildCannotUseItsParentsDecoderButCanMakeItsOwn) {
  if (is_sanitized) GTEST_SKIP();
  expect_success_in_a_new_process([] {
    const Packet packet = packet_of({});
    expect_success_in_a_fork([&] { expect_exact(std::span{&packet, 1}, {.route = Route::host}); });

    std::optional<Decoder> parents{Options{.memory = Memory::device, .route = Route::host}};
    Frame frame = parents->decode(packet.data);
    ASSERT_TRUE(parents->send(packet));
    expect_success_in_a_fork([&] {
      EXPECT_THAT([&] { parents->receive(); },
                  testing::ThrowsMessage<Error>(testing::HasSubstr("fork")));
      parents.reset();
      frame = {};
      EXPECT_THROW(Decoder({.route = Route::host}), Error);
      EXPECT_TRUE(same_pixels(Decoder{}.decode(packet.data), reference_frame(packet)));
      std::string log;
      Decoder own{
          {.memory = Memory::device, .log = [&](LogLevel, std::string_view line) { log += line; }}};
      EXPECT_TRUE(same_pixels(own.decode(packet.data), reference_frame(packet)));
      EXPECT_THAT(log, testing::HasSubstr("fork"));
    });
    EXPECT_TRUE(same_pixels(parents->receive().value(), frame));
  });
}

/// Stands in for a compiler that makes a static object when it first runs, and needs it.
void compile_slowly() {
  static std::atomic<bool> is_compiling = false;
  static const struct State {
    ~State() {
      if (is_compiling) _exit(2);
    }
  } state;
  is_compiling = true;
  std::this_thread::sleep_for(200ms);
  is_compiling = false;
}

TEST(Process, ExitsSafelyWhileAGlobalDecoderCompilesKernels) {
  if (is_sanitized) GTEST_SKIP();
  expect_success_in_a_new_process([] {
    static Decoder global{{.route = Route::host, .max_frames_in_flight = 4}};
    const QuirkyDriver driver{{.on_build = compile_slowly}};
    while (global.send(packet_of({}))) continue;
    std::this_thread::sleep_for(50ms);
    std::exit(0);
  });
}

TEST(Process, ExitsSafelyWhileTheDeviceOpensInTheBackground) {
  if (is_sanitized) GTEST_SKIP();
  expect_success_in_a_new_process([] {
    static std::atomic<bool> is_opening = false;
    const QuirkyDriver driver{{.on_open = [] { is_opening = true, compile_slowly(); }}};
    const Packet packet = padded_packet();
    for (Decoder decoder{{.threads = 2}}; !is_opening;) decoder.decode(packet.data);
    std::this_thread::sleep_for(50ms);
    std::exit(0);
  });
}

TEST(Process, TheDefaultBudgetRespectsALimitOnItsAddressSpace) {
  if (is_sanitized) GTEST_SKIP();
  expect_success_in_a_new_process([] {
    // Each frame claims 28 MB of pixels, and has a few bytes of its scan.
    Buffer jpeg = encode({});
    const std::size_t sizes = marker_position(jpeg, 0xC0) + 5;
    std::ranges::copy(Buffer{2304 / 256, 0, 4096 / 256, 0}, &jpeg[sizes]);
    const std::vector<Packet> packets(
        40, Packet::from(erased(jpeg, scan_position(jpeg) + 20, SIZE_MAX)));

    const opencl::Device device = opencl::open_device("auto").value();
    const Options options{.context = opencl::adopt(device.context(), device.device()),
                          .route = Route::host,
                          .threads = 2,
                          .max_frames_in_flight = 40};
    const Decoder loads_the_driver{options};
    std::size_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages;
    constexpr std::size_t room = std::size_t{900} << 20;
    const rlimit limit{pages * sysconf(_SC_PAGESIZE) + room, RLIM_INFINITY};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);

    Decoder decoder{options};
    EXPECT_LE(decoder.configuration().memory_budget, room / 2);
    decoder.decode(packets, [](const Frame& frame) {
      EXPECT_EQ(frame.status, Status::damaged) << frame.reason;
    });
  });
}

} // namespace
} // namespace mjpegcl::test
