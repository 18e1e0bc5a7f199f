// Any session description gives a track with a usable clock and rate, or an Error whose message is
// safe to print.
#include "input/network/sdp.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mjpegcl;
  try {
    const input::JpegTrack track =
        input::find_jpeg_track({reinterpret_cast<const char*>(data), size}, "camera");
    const Ratio rate = track.frame_rate.value_or(Ratio{});
    if (track.clock_rate <= 0 || rate.numerator <= 0 || rate.denominator <= 0) std::abort();
    if (track.size.width < 0 || track.size.height < 0) std::abort();
  } catch (const Error& error) {
    const auto is_control = [](unsigned char letter) { return letter < ' '; };
    if (std::ranges::any_of(std::string_view{error.what()}, is_control)) std::abort();
  }
  return 0;
}
