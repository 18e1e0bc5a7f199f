#include "contenders/nvjpeg.hpp"

#include "contenders/nvjpeg_lane.hpp"
#include "contenders/pixels.hpp"
#include "runtime/resources.hpp"
#include "runtime/share_out.hpp"

#include <mjpegcl/probe.hpp>

#include <fmt/core.h>

#include <map>

namespace mjpegcl::bench {
namespace {

/// nvJPEG has no alpha, and resamples no chroma. It is given the nearest job, which is less work.
PixelFormat nearest_format(PixelFormat format) {
  switch (format) {
  case PixelFormat::rgba: return PixelFormat::rgb24;
  case PixelFormat::bgra: return PixelFormat::bgr24;
  case PixelFormat::nv12:
  case PixelFormat::yuv420p: return PixelFormat::yuv;
  default: return format;
  }
}

/// Made once, since that takes a third of a second.
Owned<nvjpegHandle_t> library_for(nvjpegBackend_t backend) {
  static std::map<nvjpegBackend_t, Owned<nvjpegHandle_t>> libraries;
  Owned<nvjpegHandle_t>& library = libraries[backend];
  if (!library)
    library = own(nvjpegDestroy, nvjpegCreateEx, backend, nullptr, nullptr, NVJPEG_FLAGS_DEFAULT);
  return library;
}

class Nvjpeg final : public Contender {
public:
  Nvjpeg(const Clip& clip, const Options& options, nvjpegBackend_t backend, const Setup& setup)
      : clip_{with_huffman_tables(clip)}, options_{.format = nearest_format(options.format),
                                                   .memory = options.memory},
        setup_{setup} {
    // A batch with a scale factor ended in a CUDA fault (13.0.1), so it decodes whole frames.
    if (options.scale > 1 || options.crop) difference_ = "whole frames; ";
    if (options_.format != options.format)
      difference_ += fmt::format("as {}; ", name(options_.format));
    for (int thread = 0; thread < setup.threads; ++thread)
      lanes_.emplace_back(library_for(backend), backend, clip_, options_, setup.batch);
  }

  void decode(std::size_t first, std::size_t count) override {
    runtime::share_out(count / setup_.batch, setup_.threads, [&](std::size_t batch, int thread) {
      lanes_[thread].decode(first + batch * setup_.batch);
    });
  }

  std::string verify() override {
    compare::PixelDifference distance;
    for (std::size_t first = 0; first < 2; ++first) {
      lanes_.front().decode(first);
      distance += difference_from_libjpeg(lanes_.front().last_frame(),
                                          clip_[first + setup_.batch - 1], options_);
    }
    // It promises no exactness, but a picture this far off is another picture.
    constexpr double least_psnr = 20;
    const std::string verdict =
        fmt::format("off by up to {}, PSNR {:.1f} dB", distance.largest, distance.psnr());
    if (distance.psnr() < least_psnr) throw std::runtime_error{"no figure: " + verdict};
    return difference_ + (distance.largest == 0 ? "exact" : verdict);
  }

  [[nodiscard]] Setup setup() const override { return setup_; }

  [[nodiscard]] std::size_t granule() const override {
    return static_cast<std::size_t>(setup_.threads) * setup_.batch;
  }

private:
  Clip clip_; ///< nvJPEG refuses frames with no Huffman tables.
  Options options_;
  Setup setup_;
  std::string difference_; ///< From the job that was asked for.
  std::vector<NvjpegLane> lanes_;
};

std::optional<std::string> why_unusable() {
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status == cudaSuccess) return std::nullopt;
  return cudaGetErrorString(status);
}

/// For 1080p. The batched API unpacks Huffman codes on the GPU only above 100 frames a batch.
std::vector<Setup> setups_to_try(NvjpegBackend backend, Memory memory) {
  const int cores = runtime::usable_cores();
  switch (backend) {
  case NvjpegBackend::hybrid: return {{cores, 1}, {std::max(1, cores / 2), 1}, {cores, 8}};
  case NvjpegBackend::gpu_hybrid: return {{4, 224}, {8, 112}, {cores, 1}, {4, 112}};
  case NvjpegBackend::hardware: break;
  }
  if (memory == Memory::host) return {{2, 112}, {4, 56}, {8, 14}, {1, 224}};
  return {{1, 224}, {4, 56}, {2, 112}, {1, 448}};
}

/// Small frames want larger batches, and large ones must fit in the GPU's memory.
Setup fitted(Setup setup, const Clip& clip) {
  constexpr double full_hd = 1920 * 1080;
  constexpr double max_pixels = 1000 * full_hd;
  double pixels = full_hd;
  try {
    const FrameInfo info = probe(clip[0].data);
    pixels = 1.0 * info.width * info.height;
  } catch (const Error&) {
    return setup; // nvJPEG will say what it makes of that frame.
  }
  if (setup.batch > 1 && pixels <= full_hd / 4) setup.batch *= 4;
  while (setup.threads * setup.batch * pixels > max_pixels) {
    const bool keep_batch = setup.threads > 2 || setup.batch == 1;
    (keep_batch ? setup.threads : setup.batch) /= 2;
  }
  return setup;
}

} // namespace

std::string nvjpeg_status() {
  if (const auto cause = why_unusable()) return "cannot run: " + *cause;
  int major = 0;
  int minor = 0;
  int patch = 0;
  check(nvjpegGetProperty(MAJOR_VERSION, &major));
  check(nvjpegGetProperty(MINOR_VERSION, &minor));
  check(nvjpegGetProperty(PATCH_LEVEL, &patch));
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  return fmt::format("{}.{}.{} on {}", major, minor, patch, device.name);
}

Entry nvjpeg_entry(const Clip& clip, const Options& options, NvjpegBackend backend, bool flat_out) {
  if (why_unusable()) return {};
  using Named = std::pair<const char*, nvjpegBackend_t>;
  const Named named =
      backend == NvjpegBackend::hybrid       ? Named{"nvJPEG hybrid", NVJPEG_BACKEND_HYBRID}
      : backend == NvjpegBackend::gpu_hybrid ? Named{"nvJPEG GPU-hybrid", NVJPEG_BACKEND_GPU_HYBRID}
                                             : Named{"nvJPEG hardware", NVJPEG_BACKEND_HARDWARE};
  Entry entry;
  for (const Setup& setup :
       flat_out ? setups_to_try(backend, options.memory) : std::vector{Setup{1, 1}}) {
    entry.push_back({named.first, Side::peer, [&clip, options, named, setup] {
                       return std::make_unique<Nvjpeg>(clip, options, named.second,
                                                       fitted(setup, clip));
                     }});
  }
  return entry;
}

} // namespace mjpegcl::bench
