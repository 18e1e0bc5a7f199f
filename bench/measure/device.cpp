#include "measure/opencl.hpp"

#include <mjpegcl/opencl.hpp>

namespace mjpegcl::bench {

std::optional<Device> Device::open(const Options& options) {
  const Clock::time_point begin = Clock::now();
  // A kernel route, since the automatic one may do without the device. Where there is none, the
  // races say so for each kernel route.
  if (options.device == "auto" && devices().empty()) return std::nullopt;
  const Decoder decoder{{.device = options.device, .route = Route::host}};
  Device device;
  device.time_to_open_ = Clock::now() - begin;
  device.info_ = decoder.configuration().device.value();
  device.context_ = std::make_shared<cl::Context>(opencl::context(decoder), true);
  return device;
}

std::shared_ptr<const AdoptedContext> Device::adopted() const {
  return opencl::adopt(context()(), context().getInfo<CL_CONTEXT_DEVICES>().front()());
}

cl::CommandQueue Device::queue() const {
  return cl::CommandQueue{context(), CL_QUEUE_PROFILING_ENABLE};
}

} // namespace mjpegcl::bench
