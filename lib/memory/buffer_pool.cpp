#include "memory/buffer_pool.hpp"

#include "memory/host_memory.hpp"

#include <algorithm>
#include <bit>
#include <utility>

// Memory is freed only after the mutex is released: a function moves the buffers to a list that it
// declares ahead of its lock.

namespace mjpegcl::memory {
namespace {

constexpr std::size_t page = 4096;

struct HeapAllocation : Allocation {
  explicit HeapAllocation(std::size_t size) : memory{allocate_on_host(size)} {
    host = memory.get();
  }

  std::shared_ptr<std::uint8_t[]> memory;
};

} // namespace

std::size_t BufferPool::configure(std::shared_ptr<DeviceMemory> device, std::size_t budget) {
  const std::scoped_lock lock{mutex_};
  device_ = std::move(device);
  if (device_) max_allocation_ = device_->max_allocation();
  return budget_ = std::max(budget, busy_bytes_);
}

void BufferPool::set_listener(std::function<void()> listener) {
  const std::scoped_lock lock{listener_mutex_};
  listener_ = std::move(listener);
}

std::size_t BufferPool::rounded(std::size_t size) const {
  const std::size_t step = std::max(std::bit_floor(size) / 8, page);
  return std::max(size, std::min((size + step - 1) / step * step, max_allocation_));
}

std::size_t BufferPool::cost(std::span<const BufferRequest> requests) const {
  std::size_t total = 0;
  for (const auto& [kind, size] : requests) {
    if (kind != BufferKind::heap && size > max_allocation_) return SIZE_MAX;
    if (size > 0) total += rounded(size);
  }
  return total;
}

std::size_t BufferPool::available() {
  const std::scoped_lock lock{mutex_};
  move_read_buffers_to_idle();
  return budget_ - busy_bytes_;
}

std::size_t BufferPool::peak() {
  const std::scoped_lock lock{mutex_};
  return peak_;
}

std::vector<BufferPool::Lease> BufferPool::try_reserve(std::span<const BufferRequest> requests) {
  const std::size_t wanted = cost(requests);
  std::vector<Lease> leases;
  leases.reserve(requests.size());
  std::list<Buffer> blanks(requests.size());

  const std::scoped_lock lock{mutex_};
  move_read_buffers_to_idle();
  has_refused_ = wanted > budget_ - busy_bytes_;
  if (has_refused_) return {};
  std::size_t slack = budget_ - busy_bytes_ - wanted;

  for (const BufferRequest& request : requests) {
    Lease& lease = leases.emplace_back(nullptr, GiveBack{shared_from_this()});
    if (request.size == 0) continue;
    const std::size_t size = rounded(request.size);

    // An idle buffer that is larger than the request is reused, unless it is so much larger that a
    // small frame would hold on to a lot of memory.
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

std::unique_ptr<Allocation> BufferPool::new_allocation(const Buffer& buffer) const {
  if (buffer.kind == BufferKind::heap) return std::make_unique<HeapAllocation>(buffer.size);
  return device_->allocate(buffer.kind, buffer.size);
}

void BufferPool::allocate(Buffer& buffer) {
  {
    std::list<Buffer> unused;
    const std::scoped_lock lock{mutex_};
    unused.swap(evicted_);
  }
  try {
    buffer.allocation = new_allocation(buffer);
  } catch (const std::exception&) {
    free_idle();
    buffer.allocation = new_allocation(buffer);
  }
}

bool BufferPool::has_readers() {
  const std::scoped_lock lock{mutex_};
  return !being_read_.empty();
}

void BufferPool::collect_read_buffers() {
  std::unique_lock lock{mutex_};
  if (!move_read_buffers_to_idle() || !std::exchange(has_refused_, false)) return;
  lock.unlock();
  tell_listener();
}

std::size_t BufferPool::free_idle() {
  collect_read_buffers();
  std::list<Buffer> unused;
  const std::scoped_lock lock{mutex_};
  unused.splice(unused.end(), idle_);
  unused.splice(unused.end(), evicted_);
  return std::exchange(idle_bytes_, 0);
}

/// A device keeps a buffer until the commands that use it have run, the app's too.
void BufferPool::close() noexcept {
  std::list<Buffer> unused;
  const std::scoped_lock lock{mutex_};
  closed_ = true;
  for (std::list<Buffer>* list : {&idle_, &being_read_, &evicted_}) {
    unused.splice(unused.end(), *list);
  }
}

void BufferPool::give_back(Buffer* buffer) noexcept {
  if (origin_.is_inherited()) {
    if (!is_kept_forever_.test_and_set()) self_ = weak_from_this().lock();
    return;
  }
  const bool is_sound =
      !buffer->spoiled && buffer->allocation && buffer->allocation->note_readers();
  const bool is_being_read = is_sound && buffer->allocation->is_being_read();
  bool is_awaited = false;
  {
    std::list<Buffer> unused;
    const std::scoped_lock lock{mutex_};
    std::list<Buffer>& home = closed_ || !is_sound ? unused : is_being_read ? being_read_ : idle_;
    home.splice(home.begin(), leased_,
                std::ranges::find_if(leased_, [&](const Buffer& own) { return &own == buffer; }));
    if (&home != &being_read_) busy_bytes_ -= buffer->size;
    if (&home == &idle_) idle_bytes_ += buffer->size;
    is_awaited = std::exchange(has_refused_, false);
  }
  if (is_awaited) tell_listener();
}

bool BufferPool::move_read_buffers_to_idle() {
  const std::size_t before = being_read_.size();
  for (auto next = being_read_.begin(); next != being_read_.end();) {
    const auto buffer = next++;
    if (buffer->allocation->is_being_read()) continue;
    busy_bytes_ -= buffer->size;
    idle_bytes_ += buffer->size;
    idle_.splice(idle_.begin(), being_read_, buffer);
  }
  return being_read_.size() < before;
}

void BufferPool::tell_listener() {
  const std::scoped_lock lock{listener_mutex_};
  if (listener_) listener_();
}

} // namespace mjpegcl::memory
