// NVIDIA's nvJPEG. A build without it has nvjpeg_absent.cpp behind this header.
#pragma once

#include "contenders/contender.hpp"

namespace mjpegcl::bench {

enum class NvjpegBackend {
  hybrid,     ///< Huffman decoding on the CPU.
  gpu_hybrid, ///< Huffman decoding in CUDA kernels.
  hardware,   ///< The JPEG engines of some data-centre GPUs.
};

/// Its version and its GPU, or why it cannot run.
std::string nvjpeg_status();

/// The numbers of threads and batch sizes that are worth a try, the likeliest first. Unless
/// `flat_out`, one frame on one thread. Empty if nvJPEG cannot run.
Entry nvjpeg_entry(const Clip& clip, const Options& options, NvjpegBackend backend, bool flat_out);

} // namespace mjpegcl::bench
