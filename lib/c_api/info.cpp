// The version, devices and frame headers, for C.
#include "c_api/convert.hpp"

#include <mjpegcl/probe.hpp>

using namespace mjpegcl;
using namespace mjpegcl::c_api;

namespace {

void describe(const DeviceInfo& device, mjpegcl_device_info* target) {
  mjpegcl_device_info info{};
  info.index = device.index;
  info.type = static_cast<mjpegcl_device_type>(device.type);
  info.compute_units = device.compute_units;
  info.shares_host_memory = device.shares_host_memory ? 1 : 0;
  info.memory_bytes = device.memory_bytes;
  copy_text(device.name, info.name);
  copy_text(device.platform, info.platform);
  copy_text(device.version, info.version);
  copy_text(device.driver, info.driver);
  std::ranges::copy(device.uuid, info.uuid);
  write_sized(info, target, "info");
}

void describe(const FrameInfo& found, mjpegcl_frame_info* target) {
  mjpegcl_frame_info result{};
  result.width = found.width;
  result.height = found.height;
  result.color_space = static_cast<mjpegcl_color_space>(found.color_space);
  result.range = to_c(found.range);
  result.component_count = found.component_count;
  for (std::size_t index = 0; index < found.component_count; ++index) {
    result.sampling[index] = {found.sampling[index].horizontal, found.sampling[index].vertical};
  }
  result.restart_interval = found.restart_interval;
  result.aspect_width = found.aspect_width;
  result.aspect_height = found.aspect_height;
  copy_text(found.process, result.process);
  copy_text(found.libjpeg_reason, result.libjpeg_reason);
  result.orientation = static_cast<mjpegcl_orientation>(found.orientation);
  result.field_count = found.field_count;
  result.hidden_rows = found.hidden_rows;
  write_sized(result, target, "info");
}

} // namespace

const char* mjpegcl_version() {
  return MJPEGCL_VERSION;
}

mjpegcl_result mjpegcl_get_device(size_t index, mjpegcl_device_info* info) {
  return guarded([&] {
    const std::vector<DeviceInfo> all = devices();
    if (index >= all.size()) return MJPEGCL_END;
    describe(all[index], info);
    return MJPEGCL_OK;
  });
}

mjpegcl_result mjpegcl_decoder_get_device(const mjpegcl_decoder* decoder,
                                          mjpegcl_device_info* info) {
  return guarded([&] {
    const auto device = required(decoder, "decoder").decoder.configuration().device;
    if (!device) refuse_for_lack_of_device();
    describe(*device, info);
  });
}

mjpegcl_result mjpegcl_probe(const uint8_t* data, size_t size, const mjpegcl_options* options,
                             mjpegcl_frame_info* info) {
  return guarded(
      [&] { describe(probe(required_array(data, size, "data"), limits_from_c(options)), info); });
}

mjpegcl_result mjpegcl_probe_packet(const mjpegcl_packet* packet, const mjpegcl_options* options,
                                    mjpegcl_frame_info* info) {
  return guarded([&] {
    describe(probe_packet(from_c(read_sized(packet, "packet")), limits_from_c(options)), info);
  });
}

mjpegcl_result mjpegcl_output_size(const mjpegcl_frame_info* info, const mjpegcl_output* output,
                                   const mjpegcl_options* options, int32_t* width,
                                   int32_t* height) {
  return guarded([&] {
    const mjpegcl_frame_info given = read_sized(info, "info");
    const FrameInfo frame{.width = given.width,
                          .height = given.height,
                          .orientation = orientation_from_c(given.orientation),
                          .field_count = std::max(given.field_count, 1),
                          .hidden_rows = given.hidden_rows};
    const Size size =
        output_size(frame, output_from_c(read_sized(output, "output")), limits_from_c(options));
    required(width, "width") = size.width;
    required(height, "height") = size.height;
  });
}

mjpegcl_result mjpegcl_standalone_jpeg(const mjpegcl_packet* packet, const mjpegcl_options* options,
                                       mjpegcl_packet* jpeg) {
  return guarded([&] {
    const Packet given = from_c(read_sized(packet, "packet"));
    const auto make = [&] { return Packet::from(standalone_jpeg(given, limits_from_c(options))); };
    return hand_out_or(MJPEGCL_END, make, jpeg);
  });
}
