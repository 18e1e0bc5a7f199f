#include "opencl/program_cache.hpp"

#include <gmock/gmock.h>
#include <spdlog/logger.h>

namespace mjpegcl::opencl {
namespace {

TEST(Program, ThatDoesNotBuildGivesTheCompilersLog) {
  spdlog::logger silent{"test"};
  const Device device = open_device("auto").value();
  EXPECT_THAT([&] { build_program(device, "kernel void k() { misspelt; }", "", {}, silent); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("misspelt")));
}

} // namespace
} // namespace mjpegcl::opencl
