#include "reference/render.hpp"

#include "picture/conversion.hpp"
#include "picture/storage.hpp"
#include "reference/convert.hpp"

#include <cstring>

namespace mjpegcl::reference {
namespace {

using jpeg::Damage;

class Renderer {
public:
  Renderer(const picture::FramePlan& plan, std::size_t field, const Options& options,
           const Frame& frame)
      : plan_{plan}, header_{plan.fields[field]}, windows_{plan.windows[field]}, options_{options},
        frame_{frame}, conversion_{picture::conversion(plan.input_range, frame.range)} {}

  Damage run() {
    if (picture::is_packed_rgb(frame_.format)) {
      render_rgb();
    } else {
      render_planar();
    }
    return damage_;
  }

private:
  [[nodiscard]] Rows rows(std::size_t index) const {
    const Plane& plane = frame_.planes[index];
    return {picture::writable_row(plane, windows_[index].first_row),
            plane.pitch * plan_.field_count};
  }

  [[nodiscard]] bool changes_range() const { return plan_.input_range != frame_.range; }

  void read_pixels(Pixels pixels, Rows out) {
    if (windows_[0].source.height == 0) return;
    Libjpeg decoder{header_, options_.scale, options_.limits};
    decoder.read_pixels(pixels, windows_[0].source, out);
    damage_ = decoder.damage();
  }

  void render_rgb() {
    static_assert(static_cast<int>(Pixels::bgra) == static_cast<int>(PixelFormat::bgra));
    if (!changes_range()) return read_pixels(static_cast<Pixels>(frame_.format), rows(0));

    // Limited range, which libjpeg-turbo does not know: each row is converted where it lies.
    const bool gray = header_.color_space == ColorSpace::gray;
    const Rect& rect = windows_[0].source;
    read_pixels(gray ? Pixels::gray : Pixels::ycbcr, rows(0));
    for (int y = 0; y < rect.height; ++y) {
      convert_to_rgb(rows(0)[y], rect.width, gray, frame_.format, conversion_);
    }
  }

  void render_planar() {
    const PixelFormat format = frame_.format;
    const picture::Geometry& geometry = plan_.geometry;
    const bool luma_is_a_plane = header_.color_space != ColorSpace::rgb &&
                                 geometry.components[0].subsampling == Subsampling{};
    const bool luma_from_planes =
        format == PixelFormat::yuv || (picture::is_420(format) && luma_is_a_plane);
    if (!luma_from_planes) read_pixels(Pixels::gray, rows(0));
    if (format != PixelFormat::gray) read_planes();

    for (std::size_t index = 0; index < frame_.plane_count; ++index) {
      const Rect& rect = windows_[index].source;
      for (int y = 0; y < rect.height; ++y) {
        const std::span row{rows(index)[y], frame_.planes[index].row_bytes};
        if (index > 0 && picture::is_420(format)) {
          write_chroma(index, rect.x, rect.y + y, row);
        } else if (luma_from_planes) {
          std::memcpy(row.data(), planes_[index][rect.y + y] + rect.x, row.size());
        }
        if (changes_range()) apply_levels(row, index == 0 ? conversion_.luma : conversion_.chroma);
      }
    }
  }

  void read_planes() {
    const picture::Geometry& geometry = plan_.geometry;
    int end_row = 1;
    for (std::size_t index = 0; index < frame_.plane_count; ++index) {
      const Rect& rect = windows_[index].source;
      end_row =
          std::max(end_row, (rect.y + rect.height) * frame_.planes[index].subsampling.vertical);
    }
    for (std::size_t index = 0; index < geometry.component_count; ++index) {
      const picture::ComponentPlane& plane = geometry.components[index];
      samples_[index] =
          std::make_unique_for_overwrite<std::uint8_t[]>(plane.pitch * plane.padded_rows);
      planes_[index] = {samples_[index].get(), plane.pitch};
    }
    Libjpeg decoder{header_, options_.scale, options_.limits};
    decoder.read_planes(geometry, std::min(end_row, geometry.height), planes_);
    damage_ = decoder.damage();
  }

  void write_chroma(std::size_t index, int x, int y, std::span<std::uint8_t> row) const {
    const ChromaSource source{plan_.geometry, header_.color_space, planes_};
    const int width = frame_.planes[index].width;
    if (frame_.format == PixelFormat::yuv420p) {
      return downsample_chroma(source, index, x, y, width, row.data(), 1);
    }
    downsample_chroma(source, 1, x, y, width, row.data(), 2);
    downsample_chroma(source, 2, x, y, width, row.data() + 1, 2);
  }

  const picture::FramePlan& plan_;
  const jpeg::Header& header_;
  const std::array<picture::Window, max_planes>& windows_;
  const Options& options_;
  const Frame& frame_;
  layout::Conversion conversion_;
  std::array<std::unique_ptr<std::uint8_t[]>, max_planes> samples_;
  std::array<Rows, max_planes> planes_;
  Damage damage_ = Damage::none;
};

} // namespace

Damage render(const picture::FramePlan& plan, std::size_t field, const Options& options,
              const Frame& frame) {
  return Renderer{plan, field, options, frame}.run();
}

void set_status(Frame& frame, const picture::FramePlan& plan, Damage damage) {
  frame.status = Status::clean;
  if (damage == Damage::none && !plan.lacks_field) return;
  frame.status = Status::damaged;
  frame.error = ErrorCode::invalid_data;
  frame.reason = damage != Damage::none ? describe(damage) : "the second field is missing";
}

} // namespace mjpegcl::reference
