// Resized outputs, and several from each packet, beside nvJPEG's plain decode.
#include "clips/outputs.hpp"
#include "commands/commands.hpp"
#include "commands/matrix_case.hpp"
#include "contenders/library.hpp"
#include "picture/storage.hpp"

#include <mjpegcl/reference.hpp>

#include <fmt/core.h>

#include <regex>

namespace mjpegcl::bench {
namespace {

struct OutputCase {
  std::string title;
  std::vector<Output> outputs;
  bool races_the_headline = false; ///< The full frame alone, to an OpenCL buffer.
};

std::vector<OutputCase> output_cases() {
  const Output tensor = tensor_output();
  Output from_quarter = tensor;
  from_quarter.scale = 4;
  Output lanczos = tensor;
  lanczos.filter = Filter::lanczos;
  return {
      {"224x224 planar float16 to device memory", {tensor}},
      {"224x224 rgb24 to host memory", {{.size = {224, 224}}}},
      {"640x360 rgb24 to host memory", {{.size = {640, 360}}}},
      {"the full frame, a 480x270 tile and 160x90 gray to device memory", three_outputs(), true},
      {"the full frame to CUDA's memory", {{.memory = Memory::cuda}}, true},
      {"224x224 planar float16 from scale 1/4 to device memory", {from_quarter}},
      {"224x224 planar float16 by Lanczos to device memory", {lanczos}}};
}

/// Adds to the note of our series how much of the link its outputs for host memory take.
void note_link_share(Series& ours, const Packet& packet, const LinkRates& link) {
  const Frame frame = ReferenceDecoder{}.decode(packet);
  std::size_t bytes = 0;
  for (std::size_t number = 0; number < packet.outputs.size(); ++number) {
    if (packet.outputs[number].memory != Memory::host) continue;
    bytes += picture::pixel_bytes(frame.output(number));
  }
  if (bytes == 0 || ours.samples.empty()) return;
  ours.note += fmt::format("; {:.0f} % of the link",
                           100 * summarize(ours.samples).median * bytes / link.download);
}

} // namespace

void run_outputs(Session& session, const std::string& filter, bool stages) {
  const std::regex wanted{filter};
  const std::optional<LinkRates> link = session.measure_link_if_any();
  Options options = session.settings().decoder;
  options.format = PixelFormat::rgb24;
  options.memory = Memory::device;

  session.for_each_clip([&](const Clip& clip) {
    for (const auto& [title, outputs, races_the_headline] : output_cases()) {
      if (!std::regex_search(title, wanted)) continue;
      const Clip asked = with_outputs(clip, outputs);
      std::vector<Entry> entries{{library_candidate(asked, options)},
                                 plain_decoders(clip, options)};
      if (races_the_headline) {
        entries.push_back(
            {{"mjpegcl, the headline job", Side::peer, library_candidate(clip, options).make}});
      }
      Race race =
          run_race(clip.name, title, entries, Metric::throughput, session.settings().schedule);
      Series& ours = race.series.front();
      if (link) note_link_share(ours, asked[0], *link);
      const bool has_figure = !ours.samples.empty();
      session.add(std::move(race));
      if (stages && has_figure && session.has_device()) {
        session.add_stages("Stages, " + title, asked, options, link);
      }
    }
  });
}

} // namespace mjpegcl::bench
