#include "kernel_routes/lane.hpp"

namespace mjpegcl::kernel_routes {

Lane::Lane(const opencl::Device& device, Programs& programs, runtime::Profiler& profiler,
           int number)
    : queue{device, profiler, number}, programs_{programs} {}

Kernel& Lane::kernel(const Variant& variant, std::string_view name) {
  for (Kernel& known : kernels_) {
    if (known.variant == variant && known.name == name) return known;
  }
  const Program& program = programs_.get(variant);
  const KernelShape& shape = *std::ranges::find(program.kernels, name, &KernelShape::name);
  kernels_.push_back({variant, shape.name, {program.handle, shape.name}, shape.group});
  return kernels_.back();
}

} // namespace mjpegcl::kernel_routes
