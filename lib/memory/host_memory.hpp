#pragma once

#include "picture/storage.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <memory>
#include <new>

namespace mjpegcl::memory {

/// Memory for pixels or packets, in huge pages if it is large. Faulting that in by ordinary pages
/// would take about as long as decoding into it.
inline std::shared_ptr<std::uint8_t[]> allocate_on_host(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool is_large = bytes >= 2 * huge_page;
  const std::size_t rest_of_last_page = -bytes % huge_page;
  if (is_large && rest_of_last_page < bytes / 8 && bytes < SIZE_MAX / 2) bytes += rest_of_last_page;
  const std::align_val_t alignment{is_large ? huge_page : picture::plane_alignment};
  void* memory = operator new(bytes, alignment);
  if (is_large) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::uint8_t*>(memory),
          [alignment](void* owned) { operator delete(owned, alignment); }};
}

/// Memory that is freed as soon as one frame is decoded. glibc's malloc hands out a block of up to
/// 32 MB again without faulting it in, which is faster still than new huge pages.
inline std::shared_ptr<std::uint8_t[]> allocate_scratch(std::size_t bytes) {
  constexpr std::size_t largest_reused = std::size_t{32} << 20;
  if (bytes > largest_reused) return allocate_on_host(bytes);
  return std::make_unique_for_overwrite<std::uint8_t[]>(bytes);
}

} // namespace mjpegcl::memory
