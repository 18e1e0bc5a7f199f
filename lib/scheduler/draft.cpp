#include "scheduler/draft.hpp"

#include "jpeg/scan_bytes.hpp"

namespace mjpegcl::scheduler {
namespace {

void prefetch(const void* memory, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += jpeg::cache_line) {
    __builtin_prefetch(static_cast<const char*>(memory) + at, 0, 2);
  }
}

template <typename Element>
void prefetch_first(const std::vector<Element>& elements) {
  if (elements.capacity() > 0) prefetch(elements.data(), sizeof(Element));
}

/// Prefetching spares the thread a cache miss for each line of the JPEG headers, and for each line
/// of a job that another core used last.
void prefetch(const Job& job) {
  constexpr std::size_t usual_headers = 640;
  prefetch(job.packet.data.data(), std::min(job.packet_bytes, usual_headers));
  prefetch(&job, sizeof job);
  prefetch_first(job.plan.outputs);
  prefetch_first(job.plan.geometries);
  prefetch_first(job.plan.renderings);
}

} // namespace

void Draft::fill(Engine& engine, Rehearsals& rehearsals) noexcept {
  std::size_t packet_bytes = 0;
  for (const Job& job : jobs) {
    packet_bytes += job.packet_bytes;
    prefetch(job);
  }
  try {
    Batch& filling = batch.emplace(engine, packet_bytes);
    engine.profiler.time(Stage::parse, [&] {
      for (Job& job : jobs) {
        if (job.next == Job::Next::examine) {
          job.waits_for_app = job.has_busy_destination();
          if (job.waits_for_app) break;
          job.examine(engine);
          rehearsals.divert_if_cold(job);
        }
        if (!filling.add(job)) break;
      }
    });
    size = filling.suitable_size();
  } catch (const std::bad_alloc&) {
    lacks_heap = true;
  }
}

void Draft::reserve(Engine& engine) noexcept {
  try {
    is_refused = !lacks_heap && batch && !batch->reserve();
  } catch (const std::bad_alloc&) {
    lacks_heap = true;
  }
  has_readers = is_refused && engine.buffers->has_readers();
  if (is_refused || lacks_heap || (batch && batch->jobs().empty())) batch.reset();
  if (!lacks_heap) return;
  // Nothing signals when the heap has room again, so waiting is not possible. The oldest job fails
  // instead, which frees some memory.
  Job& oldest = jobs.front();
  if (oldest.next == Job::Next::examine) oldest.examine(engine);
  oldest.fail(std::bad_alloc{});
  oldest.release_packet();
}

} // namespace mjpegcl::scheduler
