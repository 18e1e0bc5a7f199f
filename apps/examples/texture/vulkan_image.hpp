#pragma once

#include <mjpegcl/sharing.hpp>

#define VULKAN_HPP_NO_CONSTRUCTORS
#include <vulkan/vulkan_raii.hpp>

/// An RGBA image, and an exported buffer that holds its rows with no gaps. Between calls, the
/// buffer belongs to the other APIs.
class VulkanImage {
public:
  VulkanImage(const mjpegcl::Uuid& gpu, mjpegcl::Size size);

  /// A new file descriptor, which the caller owns.
  [[nodiscard]] int export_memory() const;
  [[nodiscard]] std::size_t memory_size() const { return rows_.getMemoryRequirements().size; }

  /// Has the GPU turn the rows into the image, whose own layout only the driver knows.
  void update() const;
  [[nodiscard]] std::vector<std::uint8_t> read_back() const;

private:
  [[nodiscard]] vk::raii::DeviceMemory allocate(const vk::MemoryRequirements& needs,
                                                vk::MemoryPropertyFlags properties,
                                                const void* next = nullptr) const;
  /// Records commands, runs them, and waits.
  void run(const std::function<void(const vk::raii::CommandBuffer&)>& record) const;
  [[nodiscard]] vk::BufferImageCopy whole_image() const;

  vk::Extent3D extent_;
  std::size_t bytes_;
  vk::raii::Context loader_;
  vk::raii::Instance instance_{nullptr};
  vk::raii::PhysicalDevice gpu_{nullptr};
  vk::raii::Device device_{nullptr};
  vk::raii::DeviceMemory rows_memory_{nullptr};
  vk::raii::Buffer rows_{nullptr};
  vk::raii::DeviceMemory image_memory_{nullptr};
  vk::raii::Image image_{nullptr};
};
