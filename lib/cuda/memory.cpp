#include "cuda/memory.hpp"

#include "jpeg/header.hpp"
#include "memory/device_memory.hpp"

#include <fmt/core.h>

#include <bit>

namespace mjpegcl::cuda {
namespace {

int ordinal_of(const DeviceInfo& device) {
  for (int ordinal = 0; const std::optional<Uuid> uuid = uuid_of(ordinal); ++ordinal) {
    if (*uuid == device.uuid) return ordinal;
  }
  throw memory::cannot_share(fmt::format("the device '{}' is not one of CUDA's", device.name));
}

} // namespace

Gpu::Gpu(const DeviceInfo& device) : ordinal_{ordinal_of(device)} {
  check(driver().cuDevicePrimaryCtxRetain(&context_, ordinal_), "cuDevicePrimaryCtxRetain");
}

Gpu::~Gpu() {
  if (!origin_.is_inherited()) driver().cuDevicePrimaryCtxRelease_v2(ordinal_);
}

Mapping::Mapping(std::shared_ptr<const Gpu> gpu, std::size_t size) : gpu_{std::move(gpu)} {
  const ContextScope scope{gpu_->context()};
  const MemoryProperties properties{.location = {.ordinal = gpu_->ordinal()}};
  const Access access{.location = properties.location};
  std::size_t page = 0;
  check(driver().cuMemGetAllocationGranularity(&page, &properties, 0),
        "cuMemGetAllocationGranularity");
  size_ = jpeg::round_up(size, page);
  try {
    check(driver().cuMemCreate(&handle_, size_, &properties, 0), "cuMemCreate");
    check(driver().cuMemAddressReserve(&address_, size_, 0, 0, 0), "cuMemAddressReserve");
    check(driver().cuMemMap(address_, size_, 0, handle_, 0), "cuMemMap");
    is_mapped_ = true;
    check(driver().cuMemSetAccess(address_, size_, &access, 1), "cuMemSetAccess");
  } catch (...) {
    free();
    throw;
  }
}

void Mapping::free() noexcept {
  if (origin_.is_inherited()) return;
  const ContextScope scope{gpu_->context()};
  if (is_mapped_) driver().cuMemUnmap(address_, size_);
  if (address_ != 0) driver().cuMemAddressFree(address_, size_);
  if (handle_ != 0) driver().cuMemRelease(handle_);
}

int Mapping::export_descriptor() const {
  const ContextScope scope{gpu_->context()};
  int descriptor = -1;
  check(driver().cuMemExportToShareableHandle(&descriptor, handle_, file_descriptor_handle, 0),
        "cuMemExportToShareableHandle");
  return descriptor;
}

std::uint8_t* Mapping::address() const {
  return std::bit_cast<std::uint8_t*>(static_cast<std::uintptr_t>(address_));
}

} // namespace mjpegcl::cuda
