#include "sharing/cuda_app.hpp"

#include <dlfcn.h>

#include <bit>
#include <thread>

namespace mjpegcl::test {
namespace {

void* find(const char* name) {
  return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
}

template <typename... Arguments>
void call(const cuda::Gpu& gpu, const char* name, Arguments... arguments) {
  const cuda::ContextScope scope{gpu.context()};
  cuda::check(reinterpret_cast<cuda::Result (*)(Arguments...)>(find(name))(arguments...), name);
}

constexpr void* default_stream = nullptr;

} // namespace

CudaApp::CudaApp()
    : gpu_{std::make_shared<cuda::Gpu>(DeviceInfo{.uuid = cuda::uuid_of(0).value_or(Uuid{})})} {}

std::unique_ptr<cuda::Mapping> CudaApp::allocate(std::size_t size) const {
  return std::make_unique<cuda::Mapping>(gpu_, size);
}

Buffer CudaApp::read(cuda::DevicePlane plane, std::size_t row_bytes, int rows) const {
  Buffer bytes(plane.pitch * (rows - 1) + row_bytes);
  call(*gpu_, "cuMemcpyDtoH_v2", bytes.data(), plane.data, bytes.size());
  Buffer picture;
  for (int y = 0; y < rows; ++y) {
    const auto row = bytes.begin() + y * plane.pitch;
    picture.insert(picture.end(), row, row + row_bytes);
  }
  return picture;
}

void CudaApp::stall(std::chrono::milliseconds time) const {
  const auto sleep = [](void* milliseconds) {
    std::this_thread::sleep_for(std::bit_cast<std::chrono::milliseconds>(milliseconds));
  };
  call(*gpu_, "cuLaunchHostFunc", default_stream, +sleep, std::bit_cast<void*>(time));
}

void CudaApp::copy(std::uint8_t* to, const std::uint8_t* from, std::size_t size) const {
  call(*gpu_, "cuMemcpyDtoDAsync_v2", to, from, size, default_stream);
}

std::optional<int> acquired_buffers() {
  const auto count = reinterpret_cast<int (*)()>(find("acquired_buffer_count"));
  return count != nullptr ? std::optional{count()} : std::nullopt;
}

} // namespace mjpegcl::test
