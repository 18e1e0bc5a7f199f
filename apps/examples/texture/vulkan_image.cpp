#include "vulkan_image.hpp"

namespace {

constexpr auto opaque_descriptor = vk::ExternalMemoryHandleTypeFlagBits::eOpaqueFd;
constexpr auto color = vk::ImageAspectFlagBits::eColor;
constexpr auto general = vk::ImageLayout::eGeneral;
constexpr auto any_access = vk::AccessFlagBits::eMemoryRead | vk::AccessFlagBits::eMemoryWrite;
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

/// Makes the later commands wait for the earlier ones, and see what those wrote.
void barrier(const vk::raii::CommandBuffer& commands,
             vk::ArrayProxy<const vk::BufferMemoryBarrier> buffers = {},
             vk::ArrayProxy<const vk::ImageMemoryBarrier> images = {}) {
  using Stage = vk::PipelineStageFlagBits;
  commands.pipelineBarrier(Stage::eAllCommands, Stage::eAllCommands | Stage::eHost, {},
                           vk::MemoryBarrier{.srcAccessMask = vk::AccessFlagBits::eMemoryWrite,
                                             .dstAccessMask = any_access},
                           buffers, images);
}

/// Vulkan's side of acquiring and releasing a shared buffer.
vk::BufferMemoryBarrier hand_over(vk::Buffer buffer, std::uint32_t from, std::uint32_t to) {
  return {.dstAccessMask = any_access,
          .srcQueueFamilyIndex = from,
          .dstQueueFamilyIndex = to,
          .buffer = buffer,
          .size = VK_WHOLE_SIZE};
}

} // namespace

VulkanImage::VulkanImage(const mjpegcl::Uuid& gpu, mjpegcl::Size size)
    : extent_{static_cast<std::uint32_t>(size.width), static_cast<std::uint32_t>(size.height), 1},
      bytes_{std::size_t{4} * size.width * size.height} {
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

  constexpr auto on_gpu = vk::MemoryPropertyFlagBits::eDeviceLocal;
  const vk::ExternalMemoryBufferCreateInfo is_external{.handleTypes = opaque_descriptor};
  const vk::ExportMemoryAllocateInfo is_exported{.handleTypes = opaque_descriptor};
  rows_ = device_.createBuffer(
      {.pNext = &is_external, .size = bytes_, .usage = vk::BufferUsageFlagBits::eTransferSrc});
  rows_memory_ = allocate(rows_.getMemoryRequirements(), on_gpu, &is_exported);
  rows_.bindMemory(*rows_memory_, 0);

  using Use = vk::ImageUsageFlagBits;
  image_ = device_.createImage({.imageType = vk::ImageType::e2D,
                                .format = vk::Format::eR8G8B8A8Unorm,
                                .extent = extent_,
                                .mipLevels = 1,
                                .arrayLayers = 1,
                                .usage = Use::eSampled | Use::eTransferSrc | Use::eTransferDst});
  image_memory_ = allocate(image_.getMemoryRequirements(), on_gpu);
  image_.bindMemory(*image_memory_, 0);
  run([&](const vk::raii::CommandBuffer& commands) {
    barrier(commands, hand_over(*rows_, our_queues, VK_QUEUE_FAMILY_EXTERNAL),
            vk::ImageMemoryBarrier{
                .newLayout = general,
                .image = *image_,
                .subresourceRange = {.aspectMask = color, .levelCount = 1, .layerCount = 1}});
  });
}

int VulkanImage::export_memory() const {
  return device_.getMemoryFdKHR({.memory = *rows_memory_, .handleType = opaque_descriptor});
}

void VulkanImage::update() const {
  run([&](const vk::raii::CommandBuffer& commands) {
    barrier(commands, hand_over(*rows_, VK_QUEUE_FAMILY_EXTERNAL, our_queues));
    commands.copyBufferToImage(*rows_, *image_, general, whole_image());
    barrier(commands, hand_over(*rows_, our_queues, VK_QUEUE_FAMILY_EXTERNAL));
  });
}

std::vector<std::uint8_t> VulkanImage::read_back() const {
  const vk::raii::Buffer buffer =
      device_.createBuffer({.size = bytes_, .usage = vk::BufferUsageFlagBits::eTransferDst});
  const vk::raii::DeviceMemory on_host =
      allocate(buffer.getMemoryRequirements(), vk::MemoryPropertyFlagBits::eHostVisible |
                                                   vk::MemoryPropertyFlagBits::eHostCoherent);
  buffer.bindMemory(*on_host, 0);

  run([&](const vk::raii::CommandBuffer& commands) {
    commands.copyImageToBuffer(*image_, general, *buffer, whole_image());
    barrier(commands);
  });
  const auto* pixels = static_cast<const std::uint8_t*>(on_host.mapMemory(0, bytes_));
  return {pixels, pixels + bytes_};
}

vk::BufferImageCopy VulkanImage::whole_image() const {
  return {.imageSubresource = {.aspectMask = color, .layerCount = 1}, .imageExtent = extent_};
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
