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
  write_sized(info, target, "info");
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
  return guarded([&] {
    const FrameInfo found = probe(required_array(data, size, "data"), limits_from_c(options));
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
    write_sized(result, info, "info");
  });
}
