// One CPU thread's share of nvJPEG: a CUDA stream, a decoder's state and room for a batch.
#pragma once

#include "clips/clip.hpp"

#include <mjpegcl/frame.hpp>
#include <mjpegcl/options.hpp>

#include <nvjpeg.h>

namespace mjpegcl::bench {

/// These throw unless the call succeeded.
void check(cudaError_t status);
void check(nvjpegStatus_t status);

/// Owns a handle of CUDA's or nvJPEG's.
template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Calls `create(arguments..., &handle)`.
template <class Handle, class Status, class Create, class... Arguments>
Owned<Handle> own(Status (*destroy)(Handle), Create create, Arguments... arguments) {
  Handle handle{};
  check(create(arguments..., &handle));
  return {handle, destroy};
}

class NvjpegLane {
public:
  /// Heeds the memory, and the format, which must be one that nvJPEG has too.
  NvjpegLane(Owned<nvjpegHandle_t> library, nvjpegBackend_t backend, const Clip& clip,
             const Options& options, int batch);

  /// Decodes a batch, and waits for its pixels.
  void decode(std::size_t first);
  /// The batch's last frame, in host memory, until the next call.
  Frame last_frame();

private:
  /// The planes of a frame as offsets from its start, with no gap between them.
  [[nodiscard]] Frame lay_out(const Packet& packet) const;
  void decode_alone();
  void download(std::size_t slot);
  [[nodiscard]] std::uint8_t* device_slot(std::size_t slot) const;
  [[nodiscard]] std::uint8_t* host_slot(std::size_t slot) const;

  Owned<nvjpegHandle_t> library_;
  const Clip& clip_;
  Options options_;
  std::size_t slot_bytes_ = 0;
  std::size_t host_slots_;

  Owned<cudaStream_t> stream_;
  Owned<void*> device_pixels_;
  Owned<void*> host_pixels_;
  // For a batch of one, which only the decoupled API keeps on the back end that was asked for.
  Owned<nvjpegDecodeParams_t> parameters_;
  Owned<nvjpegJpegDecoder_t> decoder_;
  Owned<nvjpegJpegStream_t> parsed_;
  Owned<nvjpegBufferPinned_t> pinned_scratch_;
  Owned<nvjpegBufferDevice_t> device_scratch_;
  Owned<nvjpegJpegState_t> state_;

  std::vector<const unsigned char*> jpegs_;
  std::vector<std::size_t> lengths_;
  std::vector<nvjpegImage_t> images_;
  std::vector<Frame> layouts_;
};

} // namespace mjpegcl::bench
