#include "scheduler/draft.hpp"

namespace mjpegcl::scheduler {

void Draft::fill(Engine& engine, Rehearsals& rehearsals) noexcept {
  std::size_t packet_bytes = 0;
  for (const Job& job : jobs) {
    packet_bytes += job.packet_bytes;
    job.prefetch_for_lane();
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
