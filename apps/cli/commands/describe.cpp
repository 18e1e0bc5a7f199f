// `info` and `devices`.
#include "commands/commands.hpp"
#include "output/output_file.hpp"
#include "output/planar_layout.hpp"
#include "signals.hpp"

#include <fmt/core.h>

namespace mjpegcl::cli {
namespace {

std::string sampling_of(const FrameInfo& frame) {
  const auto components = std::span{frame.sampling}.first(frame.component_count);
  SamplingFactors most;
  for (const auto [horizontal, vertical] : components)
    most = {std::max(most.horizontal, horizontal), std::max(most.vertical, vertical)};
  std::vector<Subsampling> planes;
  for (const auto [horizontal, vertical] : components)
    planes.push_back({most.horizontal / horizontal, most.vertical / vertical});
  return describe_sampling({planes, frame.color_space == ColorSpace::rgb});
}

/// Describes the first frame that has usable headers.
void probe_first(Input& input, const Limits& limits, Description& description) {
  constexpr std::uint64_t most_tries = 100;
  std::string first_fault = input.info().name + ": interrupted";
  while (const auto selected = input.next()) {
    try {
      if (selected->packet.loss) throw Error{ErrorCode::frames_lost, selected->packet.loss->cause};
      description.first_frame = probe_packet(selected->packet, limits);
      description.height = output_size(description.first_frame, {}, limits).height;
      description.sampling = sampling_of(description.first_frame);
      return;
    } catch (const Error& error) {
      if (selected->origin.number == 0)
        first_fault = selected->origin.describe() + ": " + error.what();
      if (input.frames_read() >= most_tries) break;
    }
  }
  throw std::runtime_error{first_fault};
}

std::pair<Route, std::string> predict_route(const FrameInfo& frame, const Options& options,
                                            const Configuration& configuration) {
  const Route chosen = configuration.route;
  if (chosen != Route::libjpeg && !frame.libjpeg_reason.empty())
    return {Route::libjpeg, frame.libjpeg_reason};
  if (options.route != Route::automatic) return {chosen, "--route asks for it"};
  if (!configuration.device) return {chosen, "there is no OpenCL device"};
  return {chosen, "the fastest on this device"};
}

std::string describe(const Track& track, bool is_read) {
  return fmt::format("{}, {}{}{}", track.kind, track.codec,
                     track.width > 0 ? fmt::format(", {}x{}", track.width, track.height) : "",
                     is_read ? " (the one that is read)" : "");
}

std::string describe(const Description& description) {
  const StreamInfo& stream = description.stream;
  const FrameInfo& frame = description.first_frame;
  const auto ratio = [](const std::optional<Ratio>& value, char sign) {
    return value ? fmt::format("{}{}{}", value->numerator, sign, value->denominator) : "not stated";
  };
  std::string text;
  const auto line = [&](std::string_view label, const auto& value) {
    text += fmt::format("{:18}{}\n", label, value);
  };
  line("input", stream.name);
  line("container", stream.container);
  line("frames", stream.frame_count ? std::to_string(*stream.frame_count) : "unknown (live)");
  line("frame rate", ratio(stream.frame_rate, '/'));
  const auto seconds = duration_in_seconds(stream);
  line("duration", seconds ? fmt::format("{:.3f} s", *seconds) : "not stated");
  for (const Track& track : stream.tracks)
    line(fmt::format("track {}", track.number), describe(track, track.number == stream.track));
  for (const auto& [size, rate] : description.webcam_modes)
    line("mode", fmt::format("{}x{} at {}", size.width, size.height, ratio(rate, '/')));
  line("size", fmt::format("{}x{}", frame.width, description.height));
  line("pixel aspect", ratio(stream.pixel_aspect, ':'));
  line("rotation", stream.rotation);
  line("orientation", name(frame.orientation));
  line("field order", name(stream.field_order));
  line("process", frame.process);
  line("sampling", description.sampling);
  line("range", name(frame.range));
  line("matrix", name(stream.matrix));
  line("restart interval", frame.restart_interval);
  line("device", description.device);
  line("route", fmt::format("{}: {}", name(description.route), description.reason));
  return text;
}

Description examine(const std::string& name, const Settings& settings, const Decoder& decoder) {
  Input input{{&name, 1}, settings};
  Description description{.stream = input.info(),
                          .webcam_modes = webcam_modes(name),
                          .device = describe_device(decoder)};
  probe_first(input, settings.decoder.limits, description);
  if (!description.stream.frame_count && !description.stream.is_live) {
    while (input.next()) {
    }
    description.stream.frame_count = input.frames_read();
  }
  std::tie(description.route, description.reason) =
      predict_route(description.first_frame, settings.decoder, decoder.configuration());
  return description;
}

} // namespace

std::optional<double> duration_in_seconds(const StreamInfo& stream) {
  return stream.duration ? stream.seconds_at(stream.start_time + *stream.duration) : std::nullopt;
}

std::string_view name(DeviceType type) {
  return type == DeviceType::gpu ? "gpu" : type == DeviceType::cpu ? "cpu" : "other";
}

ExitStatus info(Settings settings) {
  settings.needs_rate = true;
  const Decoder decoder{settings.decoder};
  std::vector<Description> descriptions;
  ExitStatus status = exit_clean;
  for (const std::string& name : settings.inputs) {
    try {
      descriptions.push_back(examine(name, settings, decoder));
    } catch (const std::runtime_error& error) {
      if (settings.inputs.size() == 1) throw;
      descriptions.push_back({.stream = {.name = display_name(name)}, .error = error.what()});
      print_to_stderr(fmt::format("mjpegcl: {}\n", error.what()));
      status = exit_failed;
    }
    if (caught_signal() != 0) return exit_failed;
    if (!settings.json && descriptions.back().error.empty())
      print(
          fmt::format("{}{}", descriptions.size() > 1 ? "\n" : "", describe(descriptions.back())));
  }
  if (settings.json) print(to_json_text(descriptions));
  return status;
}

ExitStatus list_devices(const Settings& settings) {
  const std::vector<DeviceInfo> found = devices();
  std::string text = found.empty() ? "No OpenCL device: libjpeg-turbo decodes all frames.\n" : "";
  for (const DeviceInfo& device : found) {
    text += fmt::format("{}  {}  {}: {} compute units, {} MB\n   {}; {}; driver {}\n", device.index,
                        name(device.type), device.name, device.compute_units,
                        device.memory_bytes >> 20, device.platform, device.version, device.driver);
  }
  print(settings.json ? to_json_text(found) : text);
  return exit_clean;
}

} // namespace mjpegcl::cli
