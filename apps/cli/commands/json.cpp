#include "commands/commands.hpp"

#include <nlohmann/json.hpp>

namespace mjpegcl::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
  // A file's name need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const std::optional<Ratio>& ratio) {
  if (!ratio) return {};
  return {{"numerator", ratio->numerator}, {"denominator", ratio->denominator}};
}

Json json_of(const RouteCounts& routes) {
  return {{"host", routes.host}, {"device", routes.device}, {"libjpeg", routes.libjpeg}};
}

Json json_of(const Origin& origin, const Json& rest) {
  Json json{{"file", *origin.file},
            {"frame", origin.number},
            {"offset", origin.offset},
            {"time", or_null(origin.seconds)}};
  json.update(rest);
  return json;
}

Json json_of(const Difference& at) {
  if (!at.mismatch.empty()) return json_of(at.origin, {{"mismatch", at.mismatch}});
  return json_of(at.origin, {{"plane", at.plane},
                             {"x", at.x},
                             {"y", at.y},
                             {"mjpegcl", at.ours},
                             {"libjpeg", at.theirs}});
}

Json json_of(const Verdict& verdict) {
  const Summary& summary = verdict.summary;
  Json faults = Json::array();
  for (const Fault& fault : summary.faults) {
    faults.push_back(
        json_of(fault.origin, {{"status", fault.verdict()},
                               {"frames", std::max(fault.missing_frames, std::uint64_t{1})},
                               {"reason", fault.reason}}));
  }
  return {{"file", verdict.name},
          {"frames", summary.frames()},
          {"clean", summary.clean},
          {"damaged", summary.damaged},
          {"failed", summary.failed},
          {"missing", summary.missing},
          {"routes", json_of(summary.routes)},
          {"faults", faults},
          {"error", verdict.error.empty() ? Json() : Json(verdict.error)}};
}

Json json_of(const Description& description) {
  const StreamInfo& stream = description.stream;
  if (!description.error.empty()) return {{"input", stream.name}, {"error", description.error}};
  const FrameInfo& frame = description.first_frame;
  Json tracks = Json::array();
  for (const Track& track : stream.tracks) {
    tracks.push_back({{"number", track.number},
                      {"kind", track.kind},
                      {"codec", track.codec},
                      {"width", track.width},
                      {"height", track.height}});
  }
  Json modes = Json::array();
  for (const auto& [size, rate] : description.webcam_modes)
    modes.push_back({{"width", size.width}, {"height", size.height}, {"rate", json_of(rate)}});
  return {{"input", stream.name},
          {"container", stream.container},
          {"frames", or_null(stream.frame_count)},
          {"frame_rate", json_of(stream.frame_rate)},
          {"duration", or_null(duration_in_seconds(stream))},
          {"tracks", tracks},
          {"track", stream.track != 0 ? Json(stream.track) : Json()},
          {"modes", modes},
          {"width", frame.width},
          {"height", description.height},
          {"pixel_aspect", json_of(stream.pixel_aspect)},
          {"rotation", stream.rotation},
          {"orientation", name(frame.orientation)},
          {"field_order", name(stream.field_order)},
          {"process", frame.process},
          {"sampling", description.sampling},
          {"range", name(frame.range)},
          {"matrix", name(stream.matrix)},
          {"restart_interval", frame.restart_interval},
          {"device", description.device},
          {"route", name(description.route)},
          {"reason", description.reason}};
}

} // namespace

std::string to_json_text(const Comparison& comparison) {
  const auto& first = comparison.first_difference;
  return dump({{"frames", comparison.frames},
               {"identical", comparison.identical},
               {"damaged", comparison.summary.damaged},
               {"failed", comparison.summary.failed},
               {"largest_difference", comparison.largest_difference},
               {"psnr", or_null(comparison.psnr)},
               {"first_difference", first ? json_of(*first) : Json()},
               {"routes", json_of(comparison.summary.routes)},
               {"device", comparison.device},
               {"timed_frames", comparison.timed_frames},
               {"libjpeg_threads", comparison.threads},
               {"frames_per_second",
                {{"mjpegcl", comparison.our_rate}, {"libjpeg", comparison.libjpeg_rate}}}});
}

std::string to_json_text(std::span<const Verdict> verdicts) {
  Json files = Json::array();
  Json passed_over = Json::array();
  for (const Verdict& verdict : verdicts) {
    if (verdict.passed_over.empty()) {
      files.push_back(json_of(verdict));
    } else {
      passed_over.push_back({{"file", verdict.name}, {"reason", verdict.passed_over}});
    }
  }
  return dump({{"files", files}, {"passed_over", passed_over}});
}

std::string to_json_text(std::span<const Description> descriptions) {
  if (descriptions.size() == 1) return dump(json_of(descriptions.front()));
  Json inputs = Json::array();
  for (const Description& description : descriptions) inputs.push_back(json_of(description));
  return dump({{"inputs", inputs}});
}

std::string to_json_text(std::span<const DeviceInfo> devices) {
  Json list = Json::array();
  for (const DeviceInfo& device : devices) {
    list.push_back({{"index", device.index},
                    {"type", name(device.type)},
                    {"name", device.name},
                    {"platform", device.platform},
                    {"version", device.version},
                    {"driver", device.driver},
                    {"compute_units", device.compute_units},
                    {"memory_bytes", device.memory_bytes}});
  }
  return dump({{"devices", list}});
}

} // namespace mjpegcl::cli
