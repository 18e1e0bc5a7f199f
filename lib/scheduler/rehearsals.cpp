#include "scheduler/rehearsals.hpp"

#include "scheduler/batch.hpp"

namespace mjpegcl::scheduler {
namespace {

/// A digest of all that the choice of kernels depends on. Sizes are no part of it.
std::size_t kind_of(const picture::FramePlan& plan) {
  std::size_t digest = 0;
  const auto add = [&](auto... values) {
    ((digest = digest * 131 + static_cast<std::size_t>(values) + 1), ...);
  };
  const jpeg::Header& header = plan.fields[0];
  add(header.color_space, header.pattern().period, plan.field_count, plan.input_range);
  for (const picture::Geometry& geometry : plan.geometries) {
    add(geometry.scale);
    for (const picture::ComponentPlane& plane : geometry.components) {
      add(plane.subsampling.horizontal, plane.subsampling.vertical, plane.smooth);
    }
  }
  for (const picture::Rendering& rendering : plan.renderings) {
    add(rendering.geometry, rendering.format, rendering.range, rendering.output.has_value());
  }
  for (const picture::Resize& resize : plan.resizes) add(resize.channels, resize.transposes);
  return digest;
}

/// A packet with the same outputs that touches nothing of the caller's.
Packet stand_in_for(const Job& job) {
  Packet packet = Packet::from({job.packet.data.begin(), job.packet.data.end()});
  packet.field_order = job.packet.field_order;
  packet.hidden_rows = job.packet.hidden_rows;
  packet.orientation = job.packet.orientation;
  packet.has_fourcc = job.packet.has_fourcc;
  for (const picture::FramePlan::PlannedOutput& planned : job.plan.outputs) {
    Output& output = packet.outputs.emplace_back(planned.request);
    output.destination = nullptr;
    output.memory = Memory::device;
  }
  return packet;
}

/// Returns false if it has to be tried again.
bool rehearse(Engine& engine, Packet packet) try {
  Job job;
  job.packet = std::move(packet);
  job.examine(engine);
  Batch batch{engine, job.packet.data.size()};
  batch.add(job);
  if (!batch.reserve()) return false;
  batch.run(engine.spare_lane(), true);
  // A damaged frame may not have reached every kernel.
  return job.next != Job::Next::libjpeg;
} catch (const std::bad_alloc&) {
  return false;
}

} // namespace

void Rehearsals::divert_if_cold(Job& job) {
  const BackEnd& back_end = engine_.back_end();
  const bool must_not_wait = job.packet.is_live || engine_.is_warming_up;
  if (!must_not_wait || job.next != Job::Next::decode ||
      engine_.options.route != Route::automatic || back_end.route() == Route::libjpeg ||
      !job.plan.fields[0].libjpeg_reason.empty()) {
    return;
  }
  const std::scoped_lock lock{mutex_};
  if (running_.valid() && running_.wait_for(std::chrono::seconds{}) == std::future_status::ready &&
      running_.get()) {
    rehearsed_.insert(running_kind_);
    engine_.is_warming_up = false;
  }

  const std::size_t kind = kind_of(job.plan);
  if (!running_.valid() && !rehearsed_.contains(kind)) {
    running_kind_ = kind;
    running_ = std::async(std::launch::async, rehearse, std::ref(engine_), stand_in_for(job));
  }
  if (!rehearsed_.contains(kind)) job.leave_to_libjpeg("the kernels are being compiled");
}

} // namespace mjpegcl::scheduler
