// cuda-consumer FILE: a CUDA kernel on frames that never leave the GPU. Prints each frame's mean
// luma.
#include <mjpegcl/reader.hpp>
#include <mjpegcl/sharing.hpp>

#include <iostream>

constexpr int most_frames = 1 << 16;
__device__ unsigned long long sums[most_frames];

__global__ void sum_rows(const unsigned char* pixels, size_t pitch, int width, int frame) {
  const unsigned char* row = pixels + blockIdx.x * pitch;
  unsigned sum = 0;
  for (int x = threadIdx.x; x < width; x += blockDim.x) sum += row[x];
  atomicAdd(&sums[frame], sum);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}

int main(int argc, char** argv) try {
  mjpegcl::Reader reader{argc > 1 ? argv[1] : "-"};
  mjpegcl::Decoder decoder{{.format = mjpegcl::PixelFormat::gray, .memory = mjpegcl::Memory::cuda}};
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));

  std::vector<mjpegcl::Size> sizes;
  while (sizes.size() < most_frames) {
    const auto frame = reader.decode(decoder);
    if (!frame) break;
    if (frame->status == mjpegcl::Status::failed) continue;
    const auto luma = mjpegcl::cuda::plane(*frame, 0);
    sum_rows<<<frame->height, 32, 0, stream>>>(luma.data, luma.pitch, frame->width, sizes.size());
    check(cudaGetLastError());
    sizes.push_back({frame->width, frame->height});
  } // The frame may go before its kernel has run: its memory is not reused until then.

  std::vector<unsigned long long> totals(sizes.size());
  check(cudaStreamSynchronize(stream));
  check(cudaMemcpyFromSymbol(totals.data(), sums, totals.size() * sizeof totals[0]));
  for (size_t at = 0; at < totals.size(); ++at) {
    std::cout << 1.0 * totals[at] / sizes[at].width / sizes[at].height << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
