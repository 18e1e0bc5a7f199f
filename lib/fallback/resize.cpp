#include "fallback/resize.hpp"

#include "fallback/resize_rows.hpp"
#include "memory/host_memory.hpp"
#include "picture/format.hpp"
#include "picture/sample_table.hpp"
#include "picture/storage.hpp"

#include <cstring>

namespace mjpegcl::fallback {
namespace {

using picture::Resize;
using picture::Taps;

/// Stores rows of finished bytes in the layout and the sample type of an output.
class RowWriter {
public:
  RowWriter(const Resize& step, const Output& request, const Frame& output)
      : step_{step}, output_{output}, table_{picture::make_sample_table(request)} {}

  void write(Bytes row, int y) const {
    switch (output_.sample_type) {
    case SampleType::uint8: return write_as<std::uint8_t>(row, y);
    case SampleType::float16: return write_as<std::uint16_t>(row, y);
    case SampleType::float32: return write_as<std::uint32_t>(row, y);
    }
  }

private:
  template <typename Bits>
  void write_as(Bytes row, int y) const {
    const PixelFormat format = output_.format;
    const bool is_planar = format == PixelFormat::rgb_planar;
    const std::size_t stride = picture::channel_count(format, step_.plane) * sizeof(Bits);
    const std::size_t channels = step_.channels;
    const int width = output_.planes[step_.plane].width;
    const auto write_channel = [&](std::size_t plane, std::size_t place, auto bits_at) {
      std::uint8_t* out = picture::writable_row(output_.planes[plane], y) + place * sizeof(Bits);
      for (int x = 0; x < width; ++x) {
        const auto bits = static_cast<Bits>(bits_at(x));
        std::memcpy(out + x * stride, &bits, sizeof bits);
      }
    };

    for (std::size_t channel = 0; channel < channels; ++channel) {
      const std::size_t place = picture::has_blue_first(format) ? 2 - channel : channel;
      const auto& samples = table_[step_.plane + channel];
      write_channel(is_planar ? channel : step_.plane, is_planar ? 0 : place,
                    [&](int x) { return samples[row[x * channels + channel]]; });
    }
    if (picture::channel_count(format, step_.plane) > layout::ALPHA_CHANNEL) {
      write_channel(0, layout::ALPHA_CHANNEL,
                    [&](int /*x*/) { return table_[layout::ALPHA_CHANNEL][UINT8_MAX]; });
    }
  }

  const Resize& step_;
  const Frame& output_;
  picture::SampleTable table_;
};

} // namespace

void resize(const Resize& step, SourceRows source, picture::TapsCache& taps, const Output& request,
            const Frame& output) {
  const std::size_t picture_bytes = static_cast<std::size_t>(step.across.length) * step.channels;
  std::shared_ptr<std::uint8_t[]> resized_rows;
  if (step.transposes || !step.across.changes_nothing()) {
    resized_rows = memory::allocate_scratch(picture_bytes * step.down.source_length);
    resize_rows(step, source, *taps.get(step.across), resized_rows.get());
    source = {resized_rows.get(), picture_bytes};
  }

  const Plane& plane = output.planes[step.plane];
  std::vector<std::uint8_t> padding(static_cast<std::size_t>(plane.width) * step.channels);
  for (std::size_t at = 0; at < padding.size(); ++at)
    padding[at] = step.padding[at % step.channels];
  std::vector<std::uint8_t> row = padding;
  const std::shared_ptr<const Taps> row_taps = taps.get(step.down);
  const RowWriter writer{step, request, output};
  for (int y = 0; y < plane.height; ++y) {
    const bool shows_picture = y >= step.top && y < step.top + step.down.length;
    if (shows_picture) {
      blend_rows(source, *row_taps, y - step.top, {&row[step.left * step.channels], picture_bytes});
    }
    writer.write(shows_picture ? row : padding, y);
  }
}

} // namespace mjpegcl::fallback
