#pragma once

#include <mjpegcl/sharing.hpp>

#define VULKAN_HPP_NO_CONSTRUCTORS
#include <vulkan/vulkan_raii.hpp>

/// An RGBA image whose memory can be exported. Its tiling is linear, so that its pixels lie in
/// rows. Between calls, the image belongs to the other APIs.
class VulkanImage {
public:
  VulkanImage(const mjpegcl::Uuid& gpu, mjpegcl::Size size);

  /// A new file descriptor, which the caller owns.
  [[nodiscard]] int export_memory() const;
  [[nodiscard]] std::size_t memory_size() const { return image_.getMemoryRequirements().size; }
  /// Where the rows are in that memory.
  [[nodiscard]] mjpegcl::SharedPlane plane() const;

  [[nodiscard]] std::vector<std::uint8_t> read_back() const;

private:
  [[nodiscard]] vk::raii::DeviceMemory allocate(const vk::MemoryRequirements& needs,
                                                vk::MemoryPropertyFlags properties,
                                                const void* next = nullptr) const;
  /// Records commands, runs them, and waits.
  void run(const std::function<void(const vk::raii::CommandBuffer&)>& record) const;
  void hand_over(const vk::raii::CommandBuffer& commands, std::uint32_t from, std::uint32_t to,
                 vk::ImageLayout layout = vk::ImageLayout::eGeneral) const;

  vk::Extent3D extent_;
  vk::raii::Context loader_;
  vk::raii::Instance instance_{nullptr};
  vk::raii::PhysicalDevice gpu_{nullptr};
  vk::raii::Device device_{nullptr};
  vk::raii::DeviceMemory memory_{nullptr};
  vk::raii::Image image_{nullptr};
};
