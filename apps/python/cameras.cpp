// Many cameras on one decoder.
#include "gil.hpp"

#include "loader/camera_arrays.hpp"

namespace mjpegcl::python {
namespace {

using CamerasHandle = ProcessLocal<loader::CameraArrays>;

void bind_status(nb::module_& module) {
  nb::class_<CameraStatus>(module, "CameraStatus")
      .def_ro("is_connected", &CameraStatus::is_connected)
      .def_ro("has_given_up", &CameraStatus::has_given_up)
      .def_ro("received", &CameraStatus::received)
      .def_ro("dropped", &CameraStatus::dropped)
      .def_ro("damaged", &CameraStatus::damaged)
      .def_ro("lost", &CameraStatus::lost)
      .def_ro("reconnects", &CameraStatus::reconnects)
      .def_prop_ro("reason", [](const CameraStatus& self) { return to_text(self.reason); });
}

} // namespace

void bind_cameras(nb::module_& module) {
  bind_status(module);
  nb::class_<CamerasHandle>(module, "Cameras")
      .def("__init__",
           [](CamerasHandle* place, const std::string& device) {
             const WithoutGil released;
             const Options options{.memory = device == "auto" ? Memory::host : Memory::cuda,
                                   .device = device};
             new (place) CamerasHandle{std::make_shared<loader::CameraArrays>(options)};
           })
      .def("add",
           [](const CamerasHandle& self, nb::handle input, const ReaderOptions& reader,
              const loader::Request& request) {
             return self.get()->add(to_path(input), reader, request);
           })
      .def("remove",
           [](const CamerasHandle& self, std::uint32_t camera) {
             const WithoutGil released;
             self.get()->cameras().remove(camera);
           })
      .def("status", [](const CamerasHandle& self,
                        std::uint32_t camera) { return self.get()->cameras().status(camera); })
      .def("next", [](const CamerasHandle& self, double seconds) {
        WithoutGil released;
        return self.get()->next(std::chrono::duration<double>{seconds}, released.poll());
      });
}

} // namespace mjpegcl::python
