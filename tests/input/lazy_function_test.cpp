#include "input/lazy_function.hpp"

#include <gmock/gmock.h>

namespace mjpegcl::input {
namespace {

using Unary = double(double);

TEST(LazyFunction, CallsTheLibrarysFunction) {
  LazyFunction<Unary> cube_root{nullptr, "libm.so.6", "cbrt"};
  EXPECT_DOUBLE_EQ(cube_root(27), 3);
}

TEST(LazyFunction, NamesTheLibraryThatIsMissing) {
  LazyFunction<Unary> absent{nullptr, "libmjpegcl-absent.so.1", "cbrt"};
  EXPECT_THAT([&] { absent(27); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("libmjpegcl-absent.so.1")));
}

} // namespace
} // namespace mjpegcl::input
