#include "output/presentation.hpp"

#include <mjpegcl/probe.hpp>

#include <climits>
#include <numeric>

namespace mjpegcl::cli {
namespace {

bool swaps_sides(Orientation orientation) {
  return orientation >= Orientation::transpose;
}

FieldOrder other_field_first(FieldOrder order) {
  if (order == FieldOrder::progressive) return order;
  return order == FieldOrder::top_first ? FieldOrder::bottom_first : FieldOrder::top_first;
}

/// Returns the pixel aspect after a resize from `from` to `to`, or nothing if its terms would not
/// fit in a Ratio.
std::optional<Ratio> stretched(Ratio aspect, Size from, Size to) {
  const std::int64_t width = std::int64_t{aspect.numerator} * from.width * to.height;
  const std::int64_t height = std::int64_t{aspect.denominator} * from.height * to.width;
  const std::int64_t common = std::gcd(width, height);
  if (std::max(width, height) / common > INT_MAX) return {};
  return Ratio{static_cast<int>(width / common), static_cast<int>(height / common)};
}

} // namespace

Presentation presentation_of(const Packet& packet, const StreamInfo& stream,
                             const Options& options) {
  const bool has_fields = packet.field_order != FieldOrder::progressive;
  Presentation shown{stream.pixel_aspect, has_fields ? packet.field_order : stream.field_order};
  try {
    const FrameInfo frame = probe_packet(packet, options.limits);
    Output output = default_output(options);
    const Size resized = output_size(frame, output, options.limits);
    output.size = {};
    const Size cropped = output_size(frame, output, options.limits);

    const Orientation turn = options.upright ? frame.orientation : Orientation::none;
    auto& aspect = shown.pixel_aspect;
    if (aspect && swaps_sides(turn)) std::swap(aspect->numerator, aspect->denominator);
    const bool is_stretched =
        options.fit == Fit::stretch && options.size.width != 0 && options.size.height != 0;
    if (aspect && is_stretched) aspect = stretched(*aspect, cropped, resized);

    // Turning the picture upside down swaps the even and odd rows, and so the field order.
    // Transposing it or changing its height destroys the fields.
    if (turn == Orientation::flip || turn == Orientation::rotate_180)
      shown.field_order = other_field_first(shown.field_order);
    if (swaps_sides(turn) || resized.height != cropped.height)
      shown.field_order = FieldOrder::progressive;
  } catch (const Error&) { // NOLINT(bugprone-empty-catch)
    // The decoder fails the frame, and says why.
  }
  return shown;
}

} // namespace mjpegcl::cli
