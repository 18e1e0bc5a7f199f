#include "contenders/nvjpeg_lane.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mjpegcl::bench {
namespace {

nvjpegOutputFormat_t output_format(PixelFormat format) {
  switch (format) {
  case PixelFormat::rgb24: return NVJPEG_OUTPUT_RGBI;
  case PixelFormat::bgr24: return NVJPEG_OUTPUT_BGRI;
  case PixelFormat::gray: return NVJPEG_OUTPUT_Y;
  default: return NVJPEG_OUTPUT_UNCHANGED;
  }
}

std::size_t end_of(const Frame& layout) {
  const Plane& last = layout.planes[layout.plane_count - 1];
  return last.offset + last.pitch * last.height;
}

} // namespace

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error{fmt::format("CUDA: {}", cudaGetErrorString(status))};
}

void check(nvjpegStatus_t status) {
  switch (status) {
  case NVJPEG_STATUS_SUCCESS: return;
  case NVJPEG_STATUS_ARCH_MISMATCH: throw std::runtime_error{"not on this GPU"};
  case NVJPEG_STATUS_ALLOCATOR_FAILURE: throw std::runtime_error{"an allocation failed"};
  case NVJPEG_STATUS_BAD_JPEG:
  case NVJPEG_STATUS_JPEG_NOT_SUPPORTED: throw std::runtime_error{"refuses these frames"};
  default: throw std::runtime_error{fmt::format("nvJPEG status {}", static_cast<int>(status))};
  }
}

NvjpegLane::NvjpegLane(Owned<nvjpegHandle_t> library, nvjpegBackend_t backend, const Clip& clip,
                       const Options& options, int batch)
    : library_{std::move(library)}, clip_{clip}, options_{options},
      // Frames are downloaded over one another: pinning room for every batch would take seconds.
      host_slots_{options.memory == Memory::host ? std::min<std::size_t>(batch, 4) : 1},
      jpegs_(batch), lengths_(batch), images_(batch), layouts_(batch) {
  constexpr std::size_t slot_alignment = 512;
  for (const Packet& packet : clip.packets)
    slot_bytes_ = std::max(slot_bytes_, end_of(lay_out(packet)));
  slot_bytes_ += slot_alignment - slot_bytes_ % slot_alignment;

  stream_ = own(cudaStreamDestroy, [](cudaStream_t* stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
  });
  device_pixels_ =
      own(cudaFree, [&](void** memory) { return cudaMalloc(memory, batch * slot_bytes_); });
  host_pixels_ = own(cudaFreeHost, [&](void** memory) {
    return cudaMallocHost(memory, host_slots_ * slot_bytes_);
  });

  nvjpegHandle_t handle = library_.get();
  if (batch > 1 || backend == NVJPEG_BACKEND_HARDWARE) {
    state_ = own(nvjpegJpegStateDestroy, nvjpegJpegStateCreate, handle);
    check(nvjpegDecodeBatchedInitialize(handle, state_.get(), batch, 1,
                                        output_format(options.format)));
    return;
  }
  parameters_ = own(nvjpegDecodeParamsDestroy, nvjpegDecodeParamsCreate, handle);
  check(nvjpegDecodeParamsSetOutputFormat(parameters_.get(), output_format(options.format)));
  decoder_ = own(nvjpegDecoderDestroy, nvjpegDecoderCreate, handle, backend);
  parsed_ = own(nvjpegJpegStreamDestroy, nvjpegJpegStreamCreate, handle);
  pinned_scratch_ = own(nvjpegBufferPinnedDestroy, nvjpegBufferPinnedCreate, handle, nullptr);
  device_scratch_ = own(nvjpegBufferDeviceDestroy, nvjpegBufferDeviceCreate, handle, nullptr);
  state_ = own(nvjpegJpegStateDestroy, nvjpegDecoderStateCreate, handle, decoder_.get());
  check(nvjpegStateAttachPinnedBuffer(state_.get(), pinned_scratch_.get()));
  check(nvjpegStateAttachDeviceBuffer(state_.get(), device_scratch_.get()));
}

Frame NvjpegLane::lay_out(const Packet& packet) const {
  int components = 0;
  nvjpegChromaSubsampling_t subsampling{};
  std::array<int, NVJPEG_MAX_COMPONENT> widths{};
  std::array<int, NVJPEG_MAX_COMPONENT> heights{};
  check(nvjpegGetImageInfo(library_.get(), packet.data.data(), packet.data.size(), &components,
                           &subsampling, widths.data(), heights.data()));
  const bool planar = options_.format == PixelFormat::yuv;
  const std::size_t pixel_bytes = planar || options_.format == PixelFormat::gray ? 1 : 3;

  Frame layout{.plane_count = planar ? std::min<std::size_t>(components, max_planes) : 1};
  for (std::size_t index = 0, offset = 0; index < layout.plane_count; ++index) {
    const std::size_t row_bytes = widths[index] * pixel_bytes;
    layout.planes[index] = {nullptr, offset, row_bytes, row_bytes, widths[index], heights[index]};
    offset += row_bytes * heights[index];
  }
  return layout;
}

void NvjpegLane::decode(std::size_t first) {
  // The hardware back end calls the driver directly, which needs the context on this thread.
  check(cudaSetDevice(0));
  for (std::size_t slot = 0; slot < jpegs_.size(); ++slot) {
    const Packet& packet = clip_[first + slot];
    jpegs_[slot] = packet.data.data();
    lengths_[slot] = packet.data.size();
    const Frame& layout = layouts_[slot] = lay_out(packet);
    for (std::size_t plane = 0; plane < layout.plane_count; ++plane) {
      images_[slot].channel[plane] = device_slot(slot) + layout.planes[plane].offset;
      images_[slot].pitch[plane] = layout.planes[plane].pitch;
    }
  }

  if (decoder_) {
    decode_alone();
  } else {
    check(nvjpegDecodeBatched(library_.get(), state_.get(), jpegs_.data(), lengths_.data(),
                              images_.data(), stream_.get()));
  }
  for (std::size_t slot = 0; options_.memory == Memory::host && slot < jpegs_.size(); ++slot)
    download(slot);
  check(cudaStreamSynchronize(stream_.get()));
}

void NvjpegLane::decode_alone() {
  check(nvjpegJpegStreamParse(library_.get(), jpegs_[0], lengths_[0], 0, 0, parsed_.get()));
  check(nvjpegDecodeJpeg(library_.get(), decoder_.get(), state_.get(), parsed_.get(),
                         images_.data(), parameters_.get(), stream_.get()));
}

Frame NvjpegLane::last_frame() {
  const std::size_t slot = layouts_.size() - 1;
  if (options_.memory == Memory::device) {
    download(slot);
    check(cudaStreamSynchronize(stream_.get()));
  }
  Frame frame = layouts_[slot];
  for (Plane& plane : frame.planes) plane.data = host_slot(slot) + plane.offset;
  return frame;
}

void NvjpegLane::download(std::size_t slot) {
  check(cudaMemcpyAsync(host_slot(slot), device_slot(slot), end_of(layouts_[slot]),
                        cudaMemcpyDeviceToHost, stream_.get()));
}

std::uint8_t* NvjpegLane::device_slot(std::size_t slot) const {
  return static_cast<std::uint8_t*>(device_pixels_.get()) + slot * slot_bytes_;
}

std::uint8_t* NvjpegLane::host_slot(std::size_t slot) const {
  return static_cast<std::uint8_t*>(host_pixels_.get()) + slot % host_slots_ * slot_bytes_;
}

} // namespace mjpegcl::bench
