// Collections of images, videos that are read in turn, and clips that are read in any order.
#include "gil.hpp"

namespace mjpegcl::python {
namespace {

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error{};
  return nb::steal(result);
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

void open_video(VideoHandle* place, nb::handle input, ReaderOptions options,
                const DecoderHandle& decoder) {
  const std::string path = to_path(input);
  options.limits = decoder.get()->limits();
  WithoutGil released;
  new (place) VideoHandle{std::make_shared<loader::VideoSource>(path, options, released.poll())};
}

void open_clip(ClipHandle* place, nb::handle input, ReaderOptions options,
               const DecoderHandle& decoder) {
  const std::string path = to_path(input);
  options.limits = decoder.get()->limits();
  options.interrupted = [] {
    WithoutGil::poll_this_thread();
    return false;
  };
  const WithoutGil released;
  new (place) ClipHandle{std::make_shared<const Clip>(path, options)};
}

/// Binds a call that may have to scan the clip.
template <typename Result, typename... Arguments>
auto without_gil(Result (Clip::*call)(Arguments...) const) {
  return [call](const ClipHandle& self, Arguments... arguments) {
    const WithoutGil released;
    return (*self.get().*call)(arguments...);
  };
}

void bind_clip(nb::module_& module) {
  nb::class_<ClipHandle>(module, "Clip")
      .def("__init__", open_clip)
      .def("is_inherited", &ClipHandle::is_inherited)
      .def("info", [](const ClipHandle& self) { return self.get()->info(); })
      .def("has_frame", without_gil(&Clip::has_frame))
      .def("frame_count", without_gil(&Clip::frame_count))
      .def("duration", without_gil(&Clip::duration))
      .def("frame_at", without_gil(&Clip::frame_at))
      .def("jpeg", [](const ClipHandle& self, std::uint64_t number) {
        const std::vector<std::uint8_t> jpeg =
            standalone_jpeg(without_gil(&Clip::packet)(self, number));
        return nb::bytes{jpeg.data(), jpeg.size()};
      });
}

nb::list list_webcam_modes(nb::handle input) {
  nb::list modes;
  for (const auto& [size, rate] : webcam_modes(to_path(input))) {
    modes.append(nb::make_tuple(size.height, size.width,
                                rate ? std::optional{rate->value()} : std::nullopt));
  }
  return modes;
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
      .def("__init__", open_video)
      .def("is_inherited", &VideoHandle::is_inherited)
      .def("info", [](const VideoHandle& self) { return self.get()->info(); })
      .def("interrupt", [](const VideoHandle& self) { self.get()->interrupt(); });
  bind_clip(module);
  module.def("webcam_modes", list_webcam_modes);
  module.def("display_name",
             [](nb::handle input) { return to_text(display_name(to_path(input))); });
}

} // namespace mjpegcl::python
