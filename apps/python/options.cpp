// Decoders, requests and the options of readers, from keyword arguments.
#include "gil.hpp"

#include <nanobind/stl/chrono.h>

#include <algorithm>

namespace mjpegcl::python {
namespace {

using loader::Request;
using OptionalName = std::optional<std::string>;

void make_decoder(DecoderHandle* place, const std::string& device, std::string_view route,
                  int threads, std::size_t memory_budget, const OptionalName& input_range,
                  const OptionalName& matrix, std::optional<int> max_side) {
  Options options{.input_range = from_name_if_any<Range>(input_range, "input_range"),
                  .matrix = from_name_if_any<ColorMatrix>(matrix, "matrix"),
                  .device = device,
                  .route = from_name<Route>(route, "route"),
                  .threads = threads,
                  .memory_budget = memory_budget};
  if (max_side) options.limits.max_width = options.limits.max_height = *max_side;
  const WithoutGil released;
  new (place) DecoderHandle{std::make_shared<loader::SharedDecoder>(options)};
}

void bind_decoder(nb::module_& module) {
  nb::class_<DecoderHandle>(module, "Decoder")
      .def("__init__", make_decoder, "device"_a, "route"_a, "threads"_a, "memory_budget"_a,
           "input_range"_a.none(), "matrix"_a.none(), "max_side"_a.none())
      .def("device_name",
           [](const DecoderHandle& self) {
             const std::optional<DeviceInfo> device = self.get()->decoder().configuration().device;
             return device ? std::optional{device->name} : std::nullopt;
           })
      .def("cuda_device",
           [](const DecoderHandle& self) {
             const WithoutGil released;
             return cuda::device(self.get()->decoder());
           })
      .def("release_idle_memory", [](const DecoderHandle& self) {
        const WithoutGil released;
        return self.get()->decoder().release_idle_memory();
      });
  module.def("current_cuda_device", [] {
    const WithoutGil released;
    return cuda::current_device();
  });
}

/// Converts a crop that is in torchvision's order: top, left, height and width.
Rect to_rect(const std::array<int, 4>& crop) {
  return {crop[1], crop[0], crop[3], crop[2]};
}

void set_output(Request& request, std::string_view format, bool on_gpu, const OptionalName& range,
                int scale, bool upright, const std::optional<std::array<int, 4>>& crop,
                std::array<int, 2> size, std::string_view fit, std::string_view filter,
                std::array<std::uint8_t, 3> pad_color, bool mirror, std::string_view dtype,
                std::array<float, 3> mean, std::array<float, 3> deviation) {
  request.output = {.format = from_name<PixelFormat>(format, "format"),
                    .memory = on_gpu ? Memory::cuda : Memory::host,
                    .range = from_name_if_any<Range>(range, "range"),
                    .scale = scale,
                    .upright = upright,
                    .crop = crop ? std::optional{to_rect(*crop)} : std::nullopt,
                    .size = {size[1], size[0]},
                    .fit = from_name<Fit>(fit, "fit"),
                    .filter = from_name<Filter>(filter, "filter"),
                    .pad_color = pad_color,
                    .mirror = mirror,
                    .sample_type = from_name<SampleType>(dtype, "dtype"),
                    .mean = mean,
                    .deviation = deviation};
}

void bind_request(nb::module_& module) {
  nb::class_<Request>(module, "Request")
      .def(nb::init<>())
      .def_rw("channels_first", &Request::channels_first)
      .def_rw("batch_size", &Request::batch_size)
      .def_rw("mirrors", &Request::mirrors)
      .def_rw("random_mirror", &Request::random_mirror)
      .def_rw("seed", &Request::seed)
      .def("set_output", set_output, "format"_a, "on_gpu"_a, "range"_a.none(), "scale"_a,
           "upright"_a, "crop"_a.none(), "size"_a, "fit"_a, "filter"_a, "pad_color"_a, "mirror"_a,
           "dtype"_a, "mean"_a, "std"_a)
      .def("set_crops",
           [](Request& self, const std::vector<std::array<int, 4>>& crops) {
             std::ranges::transform(crops, std::back_inserter(self.crops), to_rect);
           })
      .def("set_random_crop",
           [](Request& self, std::array<double, 2> area, std::array<double, 2> aspect) {
             self.random_crop = {area, aspect};
           })
      .def("fill_bad_images", [](Request& self) { self.bad_images = loader::BadImages::fill; });
}

void make_reader_options(ReaderOptions* place, int track, const OptionalName& field_order,
                         bool recover, std::chrono::milliseconds timeout, bool reconnect,
                         std::chrono::milliseconds snapshot_interval,
                         std::array<int, 2> webcam_size, int webcam_millihertz) {
  new (place) ReaderOptions{.field_order = from_name_if_any<FieldOrder>(field_order, "field_order"),
                            .timeout = timeout,
                            .track = track,
                            .recover = recover,
                            .reconnect = reconnect,
                            .snapshot_interval = snapshot_interval,
                            .webcam = {.size = {webcam_size[1], webcam_size[0]}}};
  if (webcam_millihertz > 0) place->webcam.rate = {webcam_millihertz, 1000};
}

} // namespace

void bind_options(nb::module_& module) {
  bind_decoder(module);
  bind_request(module);
  nb::class_<ReaderOptions>(module, "ReaderOptions")
      .def("__init__", make_reader_options, "track"_a, "field_order"_a.none(), "recover"_a,
           "timeout"_a, "reconnect"_a, "snapshot_interval"_a, "webcam_size"_a,
           "webcam_millihertz"_a);
}

} // namespace mjpegcl::python
