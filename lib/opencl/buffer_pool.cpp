#include "opencl/buffer_pool.hpp"

#include <algorithm>
#include <bit>
#include <new>

namespace mjpegcl::opencl {
namespace {

constexpr std::size_t page = 4096;

bool has_run(const cl::Event& event) {
  cl_int status = CL_COMPLETE;
  // An event that has failed, or cannot be asked, will not run any more.
  return clGetEventInfo(event(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                        nullptr) != CL_SUCCESS ||
         status <= CL_COMPLETE;
}

} // namespace

BufferPool::BufferPool(const Device* device, std::size_t budget)
    : max_allocation_{device != nullptr ? device->max_allocation : SIZE_MAX}, budget_{budget} {
  if (device == nullptr) return;
  context_ = device->context;
  queue_ = cl::CommandQueue{context_, device->device};
}

std::size_t BufferPool::cost(std::size_t size) const {
  const std::size_t step = std::max(std::bit_floor(size) / 4, page);
  return std::max(size, std::min((size + step - 1) / step * step, max_allocation_));
}

std::size_t BufferPool::available() {
  const std::scoped_lock lock{mutex_};
  collect_read_buffers();
  return budget_ - busy_bytes_;
}

std::size_t BufferPool::peak() {
  const std::scoped_lock lock{mutex_};
  return peak_;
}

std::vector<BufferPool::Lease> BufferPool::try_reserve(std::span<const BufferRequest> requests) {
  std::size_t wanted = 0;
  for (const BufferRequest& request : requests) wanted += cost(request.size);
  std::vector<Lease> leases;
  leases.reserve(requests.size());
  std::list<Buffer> blanks(requests.size());

  const std::scoped_lock lock{mutex_};
  collect_read_buffers();
  if (wanted > budget_ - busy_bytes_) return {};
  std::size_t slack = budget_ - busy_bytes_ - wanted;

  for (const BufferRequest& request : requests) {
    Lease& lease = leases.emplace_back(nullptr, GiveBack{shared_from_this()});
    const std::size_t size = cost(request.size);
    if (size == 0) continue;

    // A buffer that is too large serves, unless a small frame could then keep a great deal of it.
    const std::size_t largest = size + std::min(slack, 3 * size);
    auto best = idle_.end();
    for (auto buffer = idle_.begin(); buffer != idle_.end(); ++buffer) {
      const bool fits =
          buffer->kind == request.kind && buffer->size >= size && buffer->size <= largest;
      if (fits && (best == idle_.end() || buffer->size < best->size)) best = buffer;
    }
    if (best != idle_.end()) {
      idle_bytes_ -= best->size;
      slack -= best->size - size;
      leased_.splice(leased_.end(), idle_, best);
    } else {
      blanks.front() = {request.kind, size};
      leased_.splice(leased_.end(), blanks, blanks.begin());
    }
    lease.reset(&leased_.back());
    busy_bytes_ += lease->size;
  }

  while (busy_bytes_ + idle_bytes_ > budget_) {
    idle_bytes_ -= idle_.back().size;
    evicted_.splice(evicted_.end(), idle_, std::prev(idle_.end()));
  }
  peak_ = std::max(peak_, busy_bytes_ + idle_bytes_);
  return leases;
}

void BufferPool::allocate(Buffer& buffer) {
  std::list<Buffer> evicted;
  {
    const std::scoped_lock lock{mutex_};
    evicted.swap(evicted_);
  }
  free_memory(evicted);

  if (buffer.kind == BufferKind::heap) {
    buffer.host = static_cast<std::uint8_t*>(operator new (buffer.size, std::align_val_t{page}));
  } else if (buffer.kind == BufferKind::device) {
    buffer.handle = cl::Buffer{context_, CL_MEM_READ_WRITE, buffer.size};
  } else {
    const cl::Buffer handle{context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, buffer.size};
    buffer.host = static_cast<std::uint8_t*>(
        queue_.enqueueMapBuffer(handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, buffer.size));
    buffer.handle = handle;
  }
}

void BufferPool::close() noexcept {
  std::list<Buffer> unused;
  {
    const std::scoped_lock lock{mutex_};
    closed_ = true;
    for (std::list<Buffer>* list : {&idle_, &being_read_, &evicted_}) {
      unused.splice(unused.end(), *list);
    }
  }
  free_memory(unused);
}

void BufferPool::give_back(Buffer* buffer) noexcept {
  std::list<Buffer> unused;
  {
    const std::scoped_lock lock{mutex_};
    const auto node =
        std::ranges::find_if(leased_, [&](const Buffer& other) { return &other == buffer; });
    const bool keep = !closed_ && !buffer->spoiled && buffer->is_allocated();
    if (keep && !buffer->readers.empty())
      return being_read_.splice(being_read_.end(), leased_, node);
    busy_bytes_ -= buffer->size;
    if (keep) idle_bytes_ += buffer->size;
    std::list<Buffer>& home = keep ? idle_ : unused;
    home.splice(home.begin(), leased_, node);
  }
  free_memory(unused);
}

/// OpenCL keeps a buffer until the commands that use it have run, the app's too.
void BufferPool::free_memory(std::list<Buffer>& buffers) noexcept {
  for (Buffer& buffer : buffers) {
    if (buffer.host == nullptr) continue;
    if (buffer.kind == BufferKind::heap) {
      operator delete (buffer.host, std::align_val_t{page});
    } else if (clEnqueueUnmapMemObject(queue_(), buffer.handle(), buffer.host, 0, nullptr,
                                       nullptr) == CL_SUCCESS) {
      clFinish(queue_());
    }
  }
  buffers.clear();
}

void BufferPool::collect_read_buffers() {
  for (auto next = being_read_.begin(); next != being_read_.end();) {
    const auto buffer = next++;
    std::erase_if(buffer->readers, has_run);
    if (!buffer->readers.empty()) continue;
    busy_bytes_ -= buffer->size;
    idle_bytes_ += buffer->size;
    idle_.splice(idle_.begin(), being_read_, buffer);
  }
}

} // namespace mjpegcl::opencl
