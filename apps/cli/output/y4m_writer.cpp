#include "output/video_writer.hpp"

#include <fmt/core.h>

#include <map>

namespace mjpegcl::cli {
namespace {

/// Unset if y4m has no name for the planes. JPEG centres its chroma: hence "420jpeg".
std::optional<std::string_view> chroma_tag(const PlanarLayout& layout) {
  static const std::map<std::string, std::string_view> tags{
      {"grey", "mono"}, {"4:2:0", "420jpeg"}, {"4:2:2", "422"}, {"4:1:1", "411"}, {"4:4:4", "444"}};
  const auto found = tags.find(describe_sampling(layout));
  return found == tags.end() ? std::nullopt : std::optional{found->second};
}

class Y4mWriter final : public VideoWriter {
public:
  using VideoWriter::VideoWriter;

private:
  [[nodiscard]] PlanarLayout choose_layout(const PlanarLayout& usual) const override {
    if (chroma_tag(usual)) return usual;
    // The decoder leaves RGB planes at full range, whatever it is asked for.
    return {.planes = std::vector<Subsampling>(max_planes),
            .range = target().range.value_or(usual.range)};
  }

  [[nodiscard]] std::string stream_header(Size size, const Presentation& presentation,
                                          const PlanarLayout& layout) const override {
    const FieldOrder order = presentation.field_order;
    const char interlacing = order == FieldOrder::progressive ? 'p'
                             : order == FieldOrder::top_first ? 't'
                                                              : 'b';
    const Ratio aspect = presentation.pixel_aspect.value_or(Ratio{0, 0}); // y4m's "unknown".
    return fmt::format("YUV4MPEG2 W{} H{} F{}:{} I{} A{}:{} C{} XCOLORRANGE={}\n", size.width,
                       size.height, target().frame_rate.first, target().frame_rate.second,
                       interlacing, aspect.numerator, aspect.denominator,
                       chroma_tag(layout).value(),
                       layout.range == Range::full ? "FULL" : "LIMITED");
  }

  [[nodiscard]] std::string_view picture_header() const override { return "FRAME\n"; }
};

} // namespace

std::unique_ptr<Writer> make_y4m_writer(const Target& target) {
  return std::make_unique<Y4mWriter>(target);
}

} // namespace mjpegcl::cli
