// Collections of images, and videos.
#include "gil.hpp"

#include <nanobind/stl/chrono.h>

namespace mjpegcl::python {
namespace {

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error{};
  return nb::steal(result);
}

std::string to_path(nb::handle path) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), &encoded) == 0) throw nb::python_error{};
  const auto bytes = nb::steal<nb::bytes>(encoded);
  return {bytes.c_str(), bytes.size()};
}

void add(CollectionHandle& to, nb::handle source) {
  if (nb::isinstance<nb::str>(source) || nb::hasattr(source, "__fspath__")) {
    to.collection.emplace_back(to_path(source));
    return;
  }
  // Any other buffer is copied, since the app could change it while the decoder reads it.
  if (!nb::isinstance<nb::bytes>(source)) {
    return add(to,
               checked(PyBytes_FromObject(checked(PyMemoryView_FromObject(source.ptr())).ptr())));
  }
  const auto bytes = nb::borrow<nb::bytes>(source);
  to.kept.push_back(bytes);
  to.collection.emplace_back(Bytes{static_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
}

void open_video(VideoHandle* place, nb::handle input, int track, std::chrono::milliseconds timeout,
                const std::optional<std::string>& field_order, const DecoderHandle& decoder) {
  const std::string path = to_path(input);
  const ReaderOptions options{.field_order =
                                  from_name_if_any<FieldOrder>(field_order, "field_order"),
                              .timeout = timeout,
                              .limits = decoder.get()->limits(),
                              .track = track};
  WithoutGil released;
  new (place) VideoHandle{std::make_shared<loader::VideoSource>(path, options, released.poll())};
}

void bind_stream_info(nb::module_& module) {
  nb::class_<StreamInfo>(module, "StreamInfo")
      .def_ro("container", &StreamInfo::container)
      .def_ro("is_live", &StreamInfo::is_live)
      .def_ro("frame_count", &StreamInfo::frame_count)
      .def_prop_ro("frame_rate",
                   [](const StreamInfo& self) {
                     return self.frame_rate ? std::optional{self.frame_rate->value()}
                                            : std::nullopt;
                   })
      .def_prop_ro("duration",
                   [](const StreamInfo& self) {
                     return self.duration ? self.seconds_at(self.start_time + *self.duration)
                                          : std::nullopt;
                   })
      .def("seconds_at", &StreamInfo::seconds_at)
      .def("name_of_file", [](const StreamInfo& self, std::size_t index) {
        return to_text(index < self.files.size() ? self.files[index] : self.name);
      });
}

} // namespace

void bind_sources(nb::module_& module) {
  nb::class_<CollectionHandle>(module, "Collection")
      .def(nb::new_([](const nb::tuple& sources) {
        CollectionHandle made;
        made.collection.reserve(sources.size());
        for (const nb::handle source : sources) add(made, source);
        return made;
      }))
      .def("__len__", [](const CollectionHandle& self) { return self.collection.size(); });

  bind_stream_info(module);
  nb::class_<VideoHandle>(module, "Video", nb::is_weak_referenceable())
      .def("__init__", open_video, "input"_a, "track"_a, "timeout"_a, "field_order"_a.none(),
           "decoder"_a)
      .def("is_inherited", &VideoHandle::is_inherited)
      .def("info", [](const VideoHandle& self) { return self.get()->info(); })
      .def("take_shard", [](const VideoHandle& self, std::uint64_t index,
                            std::uint64_t count) { self.get()->take_shard(index, count); })
      .def("interrupt", [](const VideoHandle& self) { self.get()->interrupt(); })
      .def("read_all", [](const VideoHandle& self) {
        CollectionHandle frames;
        WithoutGil released;
        frames.collection = self.get()->read_all(released.poll());
        return frames;
      });
}

} // namespace mjpegcl::python
