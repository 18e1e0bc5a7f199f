// Decoding a collection at once, or a source ahead of its consumer.
#include "gil.hpp"

#include <nanobind/ndarray.h>

#include <numeric>

namespace mjpegcl::python {
namespace {

using loader::Array;
using loader::Request;

/// An empty list gives an empty batch.
template <typename Images>
std::vector<Array> decode(const DecoderHandle& handle, const Images& from,
                          const std::vector<std::uint64_t>& indices, const Request& request) {
  loader::SharedDecoder& decoder = *handle.get();
  WithoutGil released;
  check_request(request, decoder.limits());
  if (indices.empty() && request.batch_size > 0) {
    return {allocate_array(request, request.output.size, 0, decoder.decoder())};
  }
  std::vector<loader::Image> images;
  images.reserve(indices.size());
  for (const std::uint64_t index : indices) images.push_back(loader::image_at(from, index));
  loader::FileBuffers files;
  return assemble(images, request, decoder, files, released.poll());
}

std::vector<Array> decode_collection(const DecoderHandle& decoder, const CollectionHandle& sources,
                                     const Request& request) {
  std::vector<std::uint64_t> all(sources.collection.size());
  std::iota(all.begin(), all.end(), 0);
  return decode(decoder, sources.collection, all, request);
}

std::vector<Array> decode_frames(const DecoderHandle& decoder, const ClipHandle& clip,
                                 const std::vector<std::uint64_t>& numbers,
                                 const Request& request) {
  return decode(decoder, *clip.get(), numbers, request);
}

struct RunningLoader {
  RunningLoader(const DecoderHandle& handle, std::shared_ptr<loader::ImageSource> source,
                const Request& request)
      : decoder{handle.get()}, loader{*decoder, std::move(source), request} {}

  std::shared_ptr<loader::SharedDecoder> decoder;
  std::mutex mutex; ///< Python threads may share an iterator.
  loader::Loader loader;
};
using LoaderHandle = ProcessLocal<RunningLoader>;

using IndexArray = nb::ndarray<const std::uint64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

const loader::Collection& images_of(const CollectionHandle& handle) {
  return handle.collection;
}

const Clip& images_of(const ClipHandle& handle) {
  return *handle.get();
}

template <typename Handle>
void load_in_order(LoaderHandle* place, const DecoderHandle& decoder, const Request& request,
                   const Handle& images, const IndexArray& order) {
  const std::shared_ptr<loader::ImageSource> source{new loader::OrderedSource{
      images_of(images), std::vector(order.data(), order.data() + order.size())}};
  new (place) LoaderHandle{std::make_shared<RunningLoader>(decoder, source, request)};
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
  module.def("decode", decode_collection);
  module.def("decode", decode_frames);
  nb::class_<LoaderHandle>(module, "Loader")
      .def("__init__", load_in_order<CollectionHandle>, nb::keep_alive<1, 4>())
      .def("__init__", load_in_order<ClipHandle>, nb::keep_alive<1, 4>())
      .def("__init__", load_video, nb::keep_alive<1, 4>())
      .def("next", next);
}

} // namespace mjpegcl::python
