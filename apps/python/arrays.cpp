// Decoded arrays, for NumPy and DLPack, and the reports on their images.
#include "binding.hpp"

#include "picture/format.hpp"

#include <nanobind/ndarray.h>

namespace mjpegcl::python {
namespace {

using loader::Array;
using loader::Report;

nb::dlpack::dtype dtype_of(SampleType type) {
  using enum nb::dlpack::dtype_code;
  return {static_cast<std::uint8_t>(type == SampleType::uint8 ? UInt : Float),
          static_cast<std::uint8_t>(8 * picture::sample_bytes(type)), 1};
}

/// Returns the array's CUDA address. From now on, its memory is reused only after the CUDA work
/// that the app queues while it holds the array.
std::uint8_t* lend_to_cuda(const Array& array) {
  return array.on_gpu ? cuda::address(*array.on_gpu) : nullptr;
}

/// A view that keeps the array alive.
template <typename Framework>
nb::ndarray<Framework> view(const Array& array, void* data, int device_type, int device) {
  return {data,    array.shape.size(),          array.shape.data(), nb::find(array),
          nullptr, dtype_of(array.sample_type), device_type,        device};
}

void bind_report(nb::module_& module) {
  nb::class_<Report>(module, "Report")
      .def_ro("index", &Report::index)
      .def_ro("timestamp", &Report::timestamp)
      .def_ro("file_index", &Report::file_index)
      .def_ro("lost_frames", &Report::lost_frames)
      .def_ro("mirror", &Report::mirror)
      .def_ro("arrival", &Report::arrival)
      .def_ro("follows_gap", &Report::follows_gap)
      .def_ro("system_error", &Report::system_error)
      .def_prop_ro("crop",
                   [](const Report& self) -> nb::object {
                     if (!self.crop) return nb::none();
                     const auto [left, top, width, height] = *self.crop;
                     return nb::make_tuple(top, left, height, width);
                   })
      .def_prop_ro("status", [](const Report& self) { return name(self.status); })
      .def_prop_ro("route", [](const Report& self) { return name(self.route); })
      .def_prop_ro("reason", [](const Report& self) { return to_text(self.reason); });
}

} // namespace

void bind_arrays(nb::module_& module) {
  bind_report(module);
  nb::class_<Array>(module, "Array")
      .def_ro("shape", &Array::shape)
      .def_prop_ro("dtype", [](const Array& self) { return name(self.sample_type); })
      .def("__len__", [](const Array& self) { return self.images.size(); })
      .def("images", [](const Array& self) { return self.images; })
      .def("skipped", [](const Array& self) { return self.skipped; })
      .def("indices",
           [](const Array& self) {
             nb::list indices;
             for (const Report& image : self.images) indices.append(image.index);
             return indices;
           })
      .def("to_numpy",
           [](const Array& self) {
             return view<nb::numpy>(self, self.on_host.get(), nb::device::cpu::value, 0);
           })
      .def("to_dlpack",
           [](const Array& self, int device) {
             return view<nb::array_api>(self, lend_to_cuda(self), nb::device::cuda::value, device);
           })
      .def("cuda_address",
           [](const Array& self) { return reinterpret_cast<std::uintptr_t>(lend_to_cuda(self)); });
}

} // namespace mjpegcl::python
