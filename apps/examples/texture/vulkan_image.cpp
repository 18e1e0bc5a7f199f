#include "vulkan_image.hpp"

namespace {

constexpr auto opaque_descriptor = vk::ExternalMemoryHandleTypeFlagBits::eOpaqueFd;
constexpr auto color = vk::ImageAspectFlagBits::eColor;
constexpr std::uint32_t our_queues = 0; // The first family does graphics, and so copies too.

vk::raii::PhysicalDevice find_gpu(const vk::raii::Instance& instance, const mjpegcl::Uuid& uuid) {
  for (vk::raii::PhysicalDevice& gpu : instance.enumeratePhysicalDevices()) {
    const auto properties =
        gpu.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceIDProperties>();
    const mjpegcl::Uuid& its_uuid = properties.get<vk::PhysicalDeviceIDProperties>().deviceUUID;
    if (its_uuid == uuid) return std::move(gpu);
  }
  throw std::runtime_error{"Vulkan does not know the decoder's device"};
}

} // namespace

VulkanImage::VulkanImage(const mjpegcl::Uuid& gpu, mjpegcl::Size size)
    : extent_{static_cast<std::uint32_t>(size.width), static_cast<std::uint32_t>(size.height), 1} {
  const vk::ApplicationInfo app{.apiVersion = VK_API_VERSION_1_1};
  instance_ = loader_.createInstance({.pApplicationInfo = &app});
  gpu_ = find_gpu(instance_, gpu);

  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue{
      .queueFamilyIndex = our_queues, .queueCount = 1, .pQueuePriorities = &priority};
  const char* extension = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
  device_ = gpu_.createDevice({.queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &extension});

  const vk::ExternalMemoryImageCreateInfo is_external{.handleTypes = opaque_descriptor};
  image_ = device_.createImage(
      {.pNext = &is_external,
       .imageType = vk::ImageType::e2D,
       .format = vk::Format::eR8G8B8A8Unorm,
       .extent = extent_,
       .mipLevels = 1,
       .arrayLayers = 1,
       .tiling = vk::ImageTiling::eLinear,
       .usage = vk::ImageUsageFlagBits::eSampled | vk::ImageUsageFlagBits::eTransferSrc});
  const vk::ExportMemoryAllocateInfo is_exported{.handleTypes = opaque_descriptor};
  memory_ = allocate(image_.getMemoryRequirements(), vk::MemoryPropertyFlagBits::eDeviceLocal,
                     &is_exported);
  image_.bindMemory(*memory_, 0);
  run([&](const vk::raii::CommandBuffer& commands) {
    hand_over(commands, our_queues, VK_QUEUE_FAMILY_EXTERNAL, vk::ImageLayout::eUndefined);
  });
}

int VulkanImage::export_memory() const {
  return device_.getMemoryFdKHR({.memory = *memory_, .handleType = opaque_descriptor});
}

mjpegcl::SharedPlane VulkanImage::plane() const {
  const vk::SubresourceLayout layout = image_.getSubresourceLayout({.aspectMask = color});
  return {layout.offset, layout.rowPitch};
}

std::vector<std::uint8_t> VulkanImage::read_back() const {
  const std::size_t bytes = std::size_t{4} * extent_.width * extent_.height;
  const vk::raii::Buffer buffer =
      device_.createBuffer({.size = bytes, .usage = vk::BufferUsageFlagBits::eTransferDst});
  const vk::raii::DeviceMemory on_host =
      allocate(buffer.getMemoryRequirements(), vk::MemoryPropertyFlagBits::eHostVisible |
                                                   vk::MemoryPropertyFlagBits::eHostCoherent);
  buffer.bindMemory(*on_host, 0);

  run([&](const vk::raii::CommandBuffer& commands) {
    hand_over(commands, VK_QUEUE_FAMILY_EXTERNAL, our_queues);
    commands.copyImageToBuffer(
        *image_, vk::ImageLayout::eGeneral, *buffer,
        vk::BufferImageCopy{.imageSubresource = {.aspectMask = color, .layerCount = 1},
                            .imageExtent = extent_});
    commands.pipelineBarrier(vk::PipelineStageFlagBits::eTransfer, vk::PipelineStageFlagBits::eHost,
                             {},
                             vk::MemoryBarrier{.srcAccessMask = vk::AccessFlagBits::eTransferWrite,
                                               .dstAccessMask = vk::AccessFlagBits::eHostRead},
                             {}, {});
    hand_over(commands, our_queues, VK_QUEUE_FAMILY_EXTERNAL);
  });
  const auto* pixels = static_cast<const std::uint8_t*>(on_host.mapMemory(0, bytes));
  return {pixels, pixels + bytes};
}

vk::raii::DeviceMemory VulkanImage::allocate(const vk::MemoryRequirements& needs,
                                             vk::MemoryPropertyFlags properties,
                                             const void* next) const {
  const vk::PhysicalDeviceMemoryProperties kinds = gpu_.getMemoryProperties();
  for (std::uint32_t type = 0; type < kinds.memoryTypeCount; ++type) {
    const bool is_allowed = (needs.memoryTypeBits >> type & 1) != 0;
    if (!is_allowed || (kinds.memoryTypes[type].propertyFlags & properties) != properties) continue;
    return device_.allocateMemory(
        {.pNext = next, .allocationSize = needs.size, .memoryTypeIndex = type});
  }
  throw std::runtime_error{"Vulkan has no suitable type of memory"};
}

void VulkanImage::run(const std::function<void(const vk::raii::CommandBuffer&)>& record) const {
  const vk::raii::CommandPool pool = device_.createCommandPool({.queueFamilyIndex = our_queues});
  const auto buffers =
      device_.allocateCommandBuffers({.commandPool = *pool, .commandBufferCount = 1});
  const vk::raii::CommandBuffer& commands = buffers.front();
  commands.begin({});
  record(commands);
  commands.end();
  const vk::raii::Queue queue = device_.getQueue(our_queues, 0);
  queue.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*commands});
  queue.waitIdle();
}

/// Vulkan's side of acquiring and releasing the image.
void VulkanImage::hand_over(const vk::raii::CommandBuffer& commands, std::uint32_t from,
                            std::uint32_t to, vk::ImageLayout layout) const {
  constexpr auto all = vk::PipelineStageFlagBits::eAllCommands;
  commands.pipelineBarrier(
      all, all, {}, {}, {},
      vk::ImageMemoryBarrier{
          .dstAccessMask = vk::AccessFlagBits::eMemoryRead,
          .oldLayout = layout,
          .newLayout = vk::ImageLayout::eGeneral,
          .srcQueueFamilyIndex = from,
          .dstQueueFamilyIndex = to,
          .image = *image_,
          .subresourceRange = {.aspectMask = color, .levelCount = 1, .layerCount = 1}});
}
