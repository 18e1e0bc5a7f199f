#include "formats.hpp"

#include <algorithm>
#include <vector>

namespace mjpegcl::gstreamer {
namespace {

constexpr std::array formats{
    Format{GST_VIDEO_FORMAT_I420, PixelFormat::yuv420p},
    Format{GST_VIDEO_FORMAT_NV12, PixelFormat::nv12},
    Format{GST_VIDEO_FORMAT_Y42B, PixelFormat::yuv},
    Format{GST_VIDEO_FORMAT_Y444, PixelFormat::yuv},
    Format{GST_VIDEO_FORMAT_RGB, PixelFormat::rgb24},
    Format{GST_VIDEO_FORMAT_BGR, PixelFormat::bgr24},
    Format{GST_VIDEO_FORMAT_RGBx, PixelFormat::rgba},
    Format{GST_VIDEO_FORMAT_BGRx, PixelFormat::bgra},
    Format{GST_VIDEO_FORMAT_RGBA, PixelFormat::rgba},
    Format{GST_VIDEO_FORMAT_BGRA, PixelFormat::bgra},
    Format{GST_VIDEO_FORMAT_GRAY8, PixelFormat::gray},
};

/// Whether the planes of a frame, not resampled, are those of `format`.
bool has_planes_of(const Source& source, GstVideoFormat format) {
  const auto& [luma, cb, cr] = source.sampling;
  const int across = format == GST_VIDEO_FORMAT_Y42B ? 2 : 1;
  return source.color_space == ColorSpace::ycbcr && cb == cr &&
         luma == SamplingFactors{cb.horizontal * across, cb.vertical};
}

/// The formats that `source` can have, those of its own colour space first.
std::vector<Format> candidates(const Source& source) {
  std::vector<Format> found{formats.begin(), formats.end()};
  std::erase_if(found, [&](const Format& format) {
    return format.pixels == PixelFormat::yuv && !has_planes_of(source, format.video);
  });
  std::stable_partition(found.begin(), found.end(), [&](const Format& format) {
    const GstVideoFormatInfo* info = gst_video_format_get_info(format.video);
    switch (source.color_space) {
    case ColorSpace::gray: return GST_VIDEO_FORMAT_INFO_IS_GRAY(info);
    case ColorSpace::rgb: return GST_VIDEO_FORMAT_INFO_IS_RGB(info);
    default: return GST_VIDEO_FORMAT_INFO_IS_YUV(info);
    }
  });
  return found;
}

} // namespace

Ref<GstCaps> all_output_caps() {
  std::array<GstVideoFormat, formats.size()> list{};
  std::ranges::transform(formats, list.begin(), &Format::video);
  return Ref<GstCaps>{gst_video_make_raw_caps(list.data(), list.size())};
}

std::optional<Format> choose_format(const Source& source, GstCaps* downstream) {
  const std::vector<Format> possible = candidates(source);
  if (gst_caps_is_any(downstream)) return possible.front();
  for (guint index = 0; index < gst_caps_get_size(downstream); ++index) {
    const Ref<GstCaps> wanted{gst_caps_copy_nth(downstream, index)};
    for (const Format& format : possible) {
      const Ref<GstCaps> offered{gst_video_make_raw_caps(&format.video, 1)};
      if (gst_caps_can_intersect(wanted.get(), offered.get())) return format;
    }
  }
  return std::nullopt;
}

} // namespace mjpegcl::gstreamer
