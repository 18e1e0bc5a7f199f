#include "fallback/render.hpp"

#include "fallback/convert.hpp"
#include "memory/host_memory.hpp"
#include "picture/conversion.hpp"
#include "picture/format.hpp"
#include "picture/storage.hpp"

#include <cstring>

namespace mjpegcl::fallback {
namespace {

using jpeg::Damage;

class Renderer {
public:
  Renderer(const picture::FramePlan& plan, const picture::Rendering& rendering, std::size_t field,
           const CodedPicture& coded, std::span<const Plane> targets)
      : plan_{plan}, rendering_{rendering}, header_{coded.header},
        geometry_{plan.geometries[rendering.geometry]}, coded_{coded},
        conversion_{picture::conversion(plan.input_range, rendering.range, plan.matrix)} {
    for (std::size_t index = 0; index < rendering.plane_count; ++index) {
      const auto [source, first_row] = plan.field_part(rendering.rects[index], field);
      rects_[index] = source;
      if (source.height == 0) continue;
      targets_[index] = {picture::writable_row(targets[index], first_row),
                         targets[index].pitch * plan.field_count};
    }
  }

  Damage run() {
    if (header_.is_cmyk) read_cmyk();
    if (picture::is_packed_rgb(rendering_.format)) {
      render_rgb();
    } else {
      render_planar();
    }
    return damage_;
  }

private:
  [[nodiscard]] bool changes_range() const { return plan_.input_range != rendering_.range; }

  void read_pixels(Pixels pixels) {
    if (rects_[0].height == 0) return;
    if (header_.is_cmyk) {
      const PixelFormat format = pixels == Pixels::gray ? PixelFormat::gray : rendering_.format;
      return pack_rgb_planes(planes_, rects_[0], format, targets_[0]);
    }
    Libjpeg decoder{coded_, geometry_.scale};
    decoder.read_pixels(pixels, rects_[0], targets_[0]);
    damage_ = decoder.damage();
  }

  void render_rgb() {
    static_assert(static_cast<int>(Pixels::bgra) == static_cast<int>(PixelFormat::bgra));
    if (!changes_range() && plan_.matrix == ColorMatrix::bt601) {
      return read_pixels(static_cast<Pixels>(rendering_.format));
    }
    // libjpeg-turbo knows neither limited range nor BT.709, so each row is converted where it lies.
    const bool gray = header_.color_space == ColorSpace::gray;
    read_pixels(gray ? Pixels::gray : Pixels::ycbcr);
    for (int y = 0; y < rects_[0].height; ++y) {
      convert_to_rgb(targets_[0][y], rects_[0].width, gray, rendering_.format, conversion_);
    }
  }

  void render_planar() {
    const PixelFormat format = rendering_.format;
    const bool luma_is_a_plane = header_.color_space != ColorSpace::rgb &&
                                 geometry_.components[0].subsampling == Subsampling{};
    const bool luma_from_planes =
        format == PixelFormat::yuv || (picture::is_420(format) && luma_is_a_plane);
    if (!luma_from_planes) read_pixels(Pixels::gray);
    if (format != PixelFormat::gray && !header_.is_cmyk) read_planes();

    for (std::size_t index = 0; index < rendering_.plane_count; ++index) {
      const Rect& rect = rects_[index];
      const std::size_t row_bytes = rect.width * picture::channel_count(format, index);
      for (int y = 0; y < rect.height; ++y) {
        const std::span row{targets_[index][y], row_bytes};
        if (index > 0 && picture::is_420(format)) {
          write_chroma(index, rect.y + y, row.data());
        } else if (luma_from_planes) {
          std::memcpy(row.data(), planes_[index][rect.y + y] + rect.x, row.size());
        }
        if (changes_range()) apply_levels(row, index == 0 ? conversion_.luma : conversion_.chroma);
      }
    }
  }

  void allocate_planes() {
    for (std::size_t index = 0; index < geometry_.component_count; ++index) {
      const picture::ComponentPlane& plane = geometry_.components[index];
      samples_[index] = memory::allocate_scratch(plane.pitch * plane.padded_rows);
      planes_[index] = {samples_[index].get(), plane.pitch};
    }
  }

  void read_planes() {
    int end_row = 1;
    for (std::size_t index = 0; index < rendering_.plane_count; ++index) {
      const int down = geometry_.subsampling(rendering_.format, index).vertical;
      end_row = std::max(end_row, (rects_[index].y + rects_[index].height) * down);
    }
    allocate_planes();
    Libjpeg decoder{coded_, geometry_.scale};
    decoder.read_planes(geometry_, std::min(end_row, geometry_.height), planes_);
    damage_ = decoder.damage();
  }

  /// Leaves the planes that an RGB-coded frame of the same picture would have.
  void read_cmyk() {
    const std::size_t pitch = std::size_t{4} * geometry_.width;
    const auto cmyk = memory::allocate_scratch(pitch * geometry_.height);
    const Rows rows{cmyk.get(), pitch};
    Libjpeg decoder{coded_, geometry_.scale};
    decoder.read_pixels(Pixels::cmyk, {0, 0, geometry_.width, geometry_.height}, rows);
    damage_ = decoder.damage();
    allocate_planes();
    for (int y = 0; y < geometry_.height; ++y) {
      cmyk_to_rgb({rows[y], pitch}, planes_[0][y], planes_[1][y], planes_[2][y]);
    }
  }

  void write_chroma(std::size_t index, int y, std::uint8_t* row) const {
    const ChromaSource source{geometry_, header_.color_space, planes_};
    const Rect& rect = rects_[index];
    if (rendering_.format == PixelFormat::yuv420p) {
      return downsample_chroma(source, index, rect.x, y, rect.width, row, 1);
    }
    downsample_chroma(source, 1, rect.x, y, rect.width, row, 2);
    downsample_chroma(source, 2, rect.x, y, rect.width, row + 1, 2);
  }

  const picture::FramePlan& plan_;
  const picture::Rendering& rendering_;
  const jpeg::Header& header_;
  const picture::Geometry& geometry_;
  const CodedPicture& coded_;
  layout::Conversion conversion_;
  std::array<Rect, max_planes> rects_;   ///< What this field gives to each plane.
  std::array<Rows, max_planes> targets_; ///< Where that goes.
  std::array<std::shared_ptr<std::uint8_t[]>, max_planes> samples_;
  std::array<Rows, max_planes> planes_; ///< Of the components.
  Damage damage_ = Damage::none;
};

} // namespace

Damage render(const picture::FramePlan& plan, const picture::Rendering& rendering,
              std::size_t field, const CodedPicture& coded, std::span<const Plane> planes) {
  return Renderer{plan, rendering, field, coded, planes}.run();
}

} // namespace mjpegcl::fallback
