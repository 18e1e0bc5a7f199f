#include "formats.hpp"

#include <algorithm>
#include <vector>

namespace mjpegcl::gstreamer {
namespace {

constexpr std::array formats{
    VideoFormat{GST_VIDEO_FORMAT_I420, PixelFormat::yuv420p},
    VideoFormat{GST_VIDEO_FORMAT_NV12, PixelFormat::nv12},
    VideoFormat{GST_VIDEO_FORMAT_Y42B, PixelFormat::yuv},
    VideoFormat{GST_VIDEO_FORMAT_Y444, PixelFormat::yuv},
    VideoFormat{GST_VIDEO_FORMAT_RGB, PixelFormat::rgb24},
    VideoFormat{GST_VIDEO_FORMAT_BGR, PixelFormat::bgr24},
    VideoFormat{GST_VIDEO_FORMAT_RGBx, PixelFormat::rgba},
    VideoFormat{GST_VIDEO_FORMAT_BGRx, PixelFormat::bgra},
    VideoFormat{GST_VIDEO_FORMAT_RGBA, PixelFormat::rgba},
    VideoFormat{GST_VIDEO_FORMAT_BGRA, PixelFormat::bgra},
    VideoFormat{GST_VIDEO_FORMAT_GRAY8, PixelFormat::gray},
};

/// Whether the planes of a frame, not resampled, are those of `format`.
bool has_planes_of(const JpegProperties& jpeg, GstVideoFormat format) {
  const auto& [luma, cb, cr] = jpeg.sampling;
  const int across = format == GST_VIDEO_FORMAT_Y42B ? 2 : 1;
  return jpeg.color_space == ColorSpace::ycbcr && cb == cr &&
         luma == SamplingFactors{cb.horizontal * across, cb.vertical};
}

/// The formats that `jpeg` can be decoded to, with those of its own colour space first.
std::vector<VideoFormat> candidates(const JpegProperties& jpeg) {
  std::vector<VideoFormat> found{formats.begin(), formats.end()};
  std::erase_if(found, [&](const VideoFormat& format) {
    return format.pixels == PixelFormat::yuv && !has_planes_of(jpeg, format.video);
  });
  std::stable_partition(found.begin(), found.end(), [&](const VideoFormat& format) {
    const GstVideoFormatInfo* info = gst_video_format_get_info(format.video);
    switch (jpeg.color_space) {
    case ColorSpace::gray: return GST_VIDEO_FORMAT_INFO_IS_GRAY(info);
    case ColorSpace::rgb: return GST_VIDEO_FORMAT_INFO_IS_RGB(info);
    default: return GST_VIDEO_FORMAT_INFO_IS_YUV(info);
    }
  });
  return found;
}

/// Returns the size nearest to `own` that `caps` allow. A side that they leave open is chosen to
/// keep the aspect ratio.
Size nearest_size(const GstCaps* caps, Size own) {
  const Ref<GstCaps> copy{gst_caps_copy(caps)};
  GstStructure* allowed = gst_caps_get_structure(copy.get(), 0);
  const auto settle = [&](const char* side, int wanted) {
    gst_structure_fixate_field_nearest_int(allowed, side, wanted);
    gst_structure_get_int(allowed, side, &wanted);
    return wanted;
  };
  const auto in_proportion = [](int side, int to, int from) {
    return static_cast<int>(
        std::clamp<guint64>(gst_util_uint64_scale_int_round(side, to, from), 1, G_MAXINT));
  };
  if (int height = 0; gst_structure_get_int(allowed, "height", &height))
    return {settle("width", in_proportion(own.width, height, own.height)), height};
  const int width = settle("width", own.width);
  return {width, settle("height", in_proportion(own.height, width, own.width))};
}

std::optional<OutputChoice> first_that_fits(const JpegProperties& jpeg, GstCaps* downstream) {
  const std::vector<VideoFormat> possible = candidates(jpeg);
  for (guint index = 0; index < gst_caps_get_size(downstream); ++index) {
    const Ref<GstCaps> wanted{gst_caps_copy_nth(downstream, index)};
    for (const VideoFormat& format : possible) {
      const Ref<GstCaps> offered{gst_video_make_raw_caps(&format.video, 1)};
      const Ref<GstCaps> common{gst_caps_intersect(wanted.get(), offered.get())};
      if (!gst_caps_is_empty(common.get()))
        return OutputChoice{format, nearest_size(common.get(), jpeg.size)};
    }
  }
  return std::nullopt;
}

} // namespace

Ref<GstCaps> all_output_caps() {
  std::array<GstVideoFormat, formats.size()> list{};
  std::ranges::transform(formats, list.begin(), &VideoFormat::video);
  return Ref<GstCaps>{gst_video_make_raw_caps(list.data(), list.size())};
}

std::optional<OutputChoice> choose_output(const JpegProperties& jpeg, GstCaps* downstream) {
  const Ref<GstCaps> own_size{gst_caps_new_simple("video/x-raw", "width", G_TYPE_INT,
                                                  jpeg.size.width, "height", G_TYPE_INT,
                                                  jpeg.size.height, nullptr)};
  const Ref<GstCaps> unresized{
      gst_caps_intersect_full(downstream, own_size.get(), GST_CAPS_INTERSECT_FIRST)};
  if (const auto choice = first_that_fits(jpeg, unresized.get())) return choice;
  return first_that_fits(jpeg, downstream);
}

} // namespace mjpegcl::gstreamer
