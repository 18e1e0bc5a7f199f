#include "output/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include <strings.h>
#include <unistd.h>

namespace mjpegcl::cli {
namespace {

using enum PixelFormat;

/// Frames stay on the device.
class NullWriter final : public Writer {
public:
  void write(Frame, const Origin&) override {}
  void release_frames() override {}
  void finish(std::uint64_t) override {}
};

struct Extension {
  const char* text;
  OutputFormat format;
  PixelFormat pixels = rgb24;
};

constexpr auto extensions = std::to_array<Extension>({
    {"", OutputFormat::raw},
    {".raw", OutputFormat::raw},
    {".bin", OutputFormat::raw},
    {".rgb", OutputFormat::raw},
    {".bgr", OutputFormat::raw, bgr24},
    {".rgba", OutputFormat::raw, rgba},
    {".bgra", OutputFormat::raw, bgra},
    {".gray", OutputFormat::raw, gray},
    {".yuv", OutputFormat::raw, yuv},
    {".nv12", OutputFormat::raw, nv12},
    {".y4m", OutputFormat::y4m, yuv},
    {".ppm", OutputFormat::ppm},
    {".pnm", OutputFormat::ppm},
    {".pgm", OutputFormat::ppm, gray},
    {".png", OutputFormat::png},
    {".jpg", OutputFormat::jpeg},
    {".jpeg", OutputFormat::jpeg},
    {".mjpeg", OutputFormat::mjpeg},
    {".mjpg", OutputFormat::mjpeg},
    {".md5", OutputFormat::framemd5},
    {".framemd5", OutputFormat::framemd5},
});

void require_pixels(PixelFormat format, std::initializer_list<PixelFormat> allowed,
                    std::string_view output) {
  if (std::ranges::find(allowed, format) != allowed.end()) return;
  std::string names;
  for (const PixelFormat each : allowed) names += fmt::format(" {}", name(each));
  throw std::runtime_error{
      fmt::format("{} cannot hold {}; -p may be one of:{}", output, name(format), names)};
}

std::pair<std::int64_t, std::int64_t> slot_rate(const Settings& settings,
                                                const StreamInfo& stream) {
  const Ratio rate = settings.output.frame_rate.value_or(stream.frame_rate.value_or(assumed_rate));
  const auto denominator = static_cast<std::int64_t>(rate.denominator * settings.selection.every);
  const std::int64_t common = std::gcd(rate.numerator, denominator);
  return {rate.numerator / common, denominator / common};
}

/// Sets up an output that copies the JPEGs. The frames are still decoded, as in `check`, so that
/// damage is reported.
void resolve_for_stream_copy(Settings& settings) {
  Options& options = settings.decoder;
  if (settings.has_pixel_format || options.scale != 1 || options.crop || options.size != Size{} ||
      options.output_range || options.input_range || options.matrix || settings.output.frame_rate) {
    throw std::runtime_error{settings.output.path +
                             ": JPEGs are copied as they are, so their pixels and rate cannot "
                             "change; write png, or pipe y4m to an encoder"};
  }
  settings.keeps_originals = true;
  decode_for_status_only(options);
}

} // namespace

Target::Target(const Settings& settings, const StreamInfo& stream)
    : format{settings.output.format.value()}, path{settings.output.path},
      policy{stream.files.empty() ? settings.inputs : stream.files, settings.output.overwrite},
      threads{settings.decoder.threads}, is_live{stream.is_live}, frame_rate{slot_rate(settings,
                                                                                       stream)},
      range{settings.decoder.output_range}, limits{settings.decoder.limits} {}

void resolve_output_settings(Settings& settings) {
  OutputSettings& output = settings.output;
  Options& options = settings.decoder;
  if (output.format == OutputFormat::null) {
    options.memory = Memory::device;
    return;
  }
  if (output.path.empty()) throw std::runtime_error{"name an output with -o, or say -f null"};
  // Treat /dev/stdout as "-". The shell has already created the file behind it, which must be
  // neither refused as existing nor truncated.
  if (output.path == "/dev/stdout") output.path = "-";

  const std::string extension = std::filesystem::path{output.path}.extension();
  const auto* known = std::ranges::find_if(extensions, [&](const Extension& each) {
    return strcasecmp(each.text, extension.c_str()) == 0;
  });
  if (known == extensions.end() && !output.format) {
    throw std::runtime_error{
        output.path + ": the extension names no output format; -f may be raw, y4m, ppm, png, "
                      "framemd5, jpeg or mjpeg. For another codec, pipe y4m to an encoder"};
  }
  if (!output.format) output.format = known->format;
  if (output.path == "-" && output.format != OutputFormat::framemd5 && isatty(STDOUT_FILENO) != 0)
    throw std::runtime_error{"standard output is a terminal; send the pixels to a file or a pipe"};
  if (output.format == OutputFormat::jpeg || output.format == OutputFormat::mjpeg)
    return resolve_for_stream_copy(settings);
  if (!settings.has_pixel_format) {
    if (known != extensions.end() && known->format == output.format) options.format = known->pixels;
    if (output.format == OutputFormat::y4m) options.format = yuv;
  }

  if (output.format == OutputFormat::y4m)
    require_pixels(options.format, {yuv, yuv420p, gray}, "y4m");
  if (output.format == OutputFormat::ppm) require_pixels(options.format, {rgb24, gray}, "ppm");
  if (output.format == OutputFormat::png)
    require_pixels(options.format, {rgb24, bgr24, rgba, bgra, gray}, "png");
  // PPM and PNG have no way to mark limited range, so grey images default to full range below.
  const bool is_image = output.format == OutputFormat::ppm || output.format == OutputFormat::png;
  settings.needs_rate = !is_image;
  // Only images and y4m are turned upright. Raw video has no header to state a swapped width and
  // height, and checksums are of the picture as it is stored.
  options.upright = output.turns_upright && (is_image || output.format == OutputFormat::y4m);
  if (is_image && options.format == gray && !options.output_range)
    options.output_range = Range::full;
}

std::unique_ptr<Writer> make_writer(const Target& target) {
  switch (target.format) {
  case OutputFormat::raw: return make_raw_writer(target);
  case OutputFormat::y4m: return make_y4m_writer(target);
  case OutputFormat::framemd5: return make_md5_writer(target);
  case OutputFormat::jpeg:
  case OutputFormat::mjpeg:
  case OutputFormat::ppm:
  case OutputFormat::png: return make_image_writer(target);
  case OutputFormat::null: break;
  }
  return std::make_unique<NullWriter>();
}

} // namespace mjpegcl::cli
