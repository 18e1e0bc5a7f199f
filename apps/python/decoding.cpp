// Decoding a collection at once, or a source ahead of its consumer.
#include "gil.hpp"

#include <nanobind/ndarray.h>

namespace mjpegcl::python {
namespace {

using loader::Array;
using loader::Request;

std::vector<Array> decode(const DecoderHandle& handle, const CollectionHandle& sources,
                          const Request& request) {
  const std::shared_ptr<loader::SharedDecoder> decoder = handle.get();
  WithoutGil released;
  check_request(request, decoder->limits());
  std::vector<loader::Image> images;
  for (std::size_t index = 0; index < sources.collection.size(); ++index) {
    images.push_back(loader::image_at(sources.collection, index));
  }
  loader::FileBuffers files;
  return assemble(images, request, *decoder, files, released.poll());
}

struct RunningLoader {
  RunningLoader(const DecoderHandle& handle, std::shared_ptr<loader::Source> source,
                const Request& request)
      : decoder{handle.get()}, loader{*decoder, std::move(source), request} {}

  std::shared_ptr<loader::SharedDecoder> decoder;
  std::mutex mutex; ///< Python threads may share an iterator.
  loader::Loader loader;
};
using LoaderHandle = ProcessLocal<RunningLoader>;

using Order = nb::ndarray<const std::uint64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

void load_collection(LoaderHandle* place, const DecoderHandle& decoder, const Request& request,
                     const CollectionHandle& sources, const Order& order) {
  auto source = std::make_shared<loader::CollectionSource>(
      sources.collection, std::vector(order.data(), order.data() + order.size()));
  new (place) LoaderHandle{std::make_shared<RunningLoader>(decoder, std::move(source), request)};
}

void load_video(LoaderHandle* place, const DecoderHandle& decoder, const Request& request,
                const VideoHandle& video) {
  new (place) LoaderHandle{std::make_shared<RunningLoader>(decoder, video.get(), request)};
}

std::optional<Array> next(const LoaderHandle& handle) {
  RunningLoader& running = *handle.get();
  WithoutGil released;
  const std::scoped_lock lock{running.mutex};
  return running.loader.next(released.poll());
}

} // namespace

void bind_decoding(nb::module_& module) {
  module.def("decode", decode);
  nb::class_<LoaderHandle>(module, "Loader")
      .def("__init__", load_collection, nb::keep_alive<1, 4>())
      .def("__init__", load_video, nb::keep_alive<1, 4>())
      .def("next", next);
}

} // namespace mjpegcl::python
