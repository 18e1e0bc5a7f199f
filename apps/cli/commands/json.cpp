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
  Json json{{"file", *origin.file}, {"frame", origin.number}, {"offset", origin.offset}};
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
  for (const Fault& fault : summary.faults)
    faults.push_back(
        json_of(fault.origin, {{"status", name(fault.status)}, {"reason", fault.reason}}));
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
  for (const Verdict& verdict : verdicts) files.push_back(json_of(verdict));
  return dump({{"files", files}});
}

std::string to_json_text(const Description& description) {
  const StreamInfo& stream = description.stream;
  const FrameInfo& frame = description.first_frame;
  return dump({{"input", stream.name},
               {"container", stream.container},
               {"frames", or_null(stream.frame_count)},
               {"frame_rate", json_of(stream.frame_rate)},
               {"width", frame.width},
               {"height", description.height},
               {"pixel_aspect", json_of(stream.pixel_aspect)},
               {"rotation", stream.rotation},
               {"field_order", name(stream.field_order)},
               {"process", frame.process},
               {"sampling", description.sampling},
               {"range", name(frame.range)},
               {"restart_interval", frame.restart_interval},
               {"device", description.device},
               {"route", name(description.route)},
               {"reason", description.reason}});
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
