// The room in a batch's buffers, which layout.h describes.
#pragma once

#include "layout.h"
#include "opencl/queue.hpp"
#include "scheduler/job.hpp"

namespace mjpegcl::kernel_routes {

using scheduler::Job;

/// How much of each buffer has been assigned so far.
struct Extents {
  // Counts. The first Pictures are those of the slots, and those of further scales follow.
  std::size_t slots = 0;
  std::size_t further_pictures = 0;
  std::size_t renderings = 0;
  std::size_t resizes = 0;

  // Bytes.
  std::size_t data = 0; ///< Of input, ahead of the records.
  std::size_t index = 0;
  std::size_t unstuffed_scans = 0; ///< Of input, after all that is uploaded.
  // These four use the same room in scratch, one after the other. But the planes stay while the
  // resizes run, if one of those reads them.
  std::size_t stuffed_scans = 0;
  std::size_t notes = 0;
  std::size_t planes = 0;
  std::size_t resize_passes = 0;
  std::size_t intermediates = 0;
  bool resizes_read_planes = false;

  [[nodiscard]] std::size_t pictures() const { return slots + further_pictures; }
  [[nodiscard]] std::size_t picture_offset(std::size_t number) const {
    return data + number * sizeof(layout::Picture);
  }
  [[nodiscard]] std::size_t rendering_offset(std::size_t number) const {
    return picture_offset(pictures()) + number * sizeof(layout::Rendering);
  }
  [[nodiscard]] std::size_t resize_offset(std::size_t number) const {
    return rendering_offset(renderings) + number * sizeof(layout::Resize);
  }
  [[nodiscard]] std::size_t faults_offset(std::size_t slot) const {
    return resize_offset(resizes) + slot * sizeof(layout::Faults);
  }
  [[nodiscard]] std::size_t input() const { return faults_offset(slots); }
  [[nodiscard]] std::size_t unstuffed_scans_offset() const {
    return jpeg::round_up(input(), picture::plane_alignment);
  }
  [[nodiscard]] std::size_t device_input() const {
    return unstuffed_scans_offset() + unstuffed_scans;
  }
  [[nodiscard]] std::size_t resize_passes_offset() const {
    return resizes_read_planes ? planes : 0;
  }
  [[nodiscard]] std::size_t intermediates_offset() const {
    return std::max({stuffed_scans, notes, planes, resize_passes_offset() + resize_passes});
  }
  [[nodiscard]] std::size_t scratch() const { return intermediates_offset() + intermediates; }
};

/// Returns where `bytes` more begin. They take whole cache lines, so that no two threads write the
/// same one.
inline std::size_t take(std::size_t& extent, std::size_t bytes) {
  return std::exchange(extent, extent + jpeg::round_up(bytes, picture::plane_alignment));
}

/// How the GPU Huffman route cuts a scan into chunks.
struct Chunking {
  std::uint32_t chunk_bits = 0;
  std::uint32_t run_up_bits = 0;
  std::uint32_t note_shift = 0;
};

/// A scan that is uploaded from the app's pinned memory as it is.
struct StuffedScan {
  const std::uint8_t* buffer = nullptr; ///< That it lies in.
  std::size_t offset = 0;               ///< In scratch.
  bool follows_previous = false;        ///< Whether it shares the transfer of the slot before it.
};

/// One JPEG of a batch: a frame, or one of its two fields. The offsets are as in layout::Picture.
struct Slot {
  Job* job = nullptr;
  std::size_t field = 0;
  std::size_t number = 0;
  std::size_t first_further_picture = 0;

  bool builds_tables = false; ///< Else it uses those of the slot before it.
  Chunking chunking{};
  std::optional<StuffedScan> stuffed{}; ///< If set, `scan` counts from unstuffed_scans_offset().
  std::size_t tables = 0;
  std::size_t intervals = 0;
  std::size_t scan = 0;
  std::size_t entries = 0;
  std::size_t chunks = 0;
  std::size_t notes = 0;
  std::size_t planes = 0;        ///< Of each geometry's components, one after the other.
  std::size_t intermediates = 0; ///< The job's, which both of its fields write. See BatchBuffers.

  /// The rendering that luma_to_rgb writes. Unlike the rest, it is settled once the batch is whole.
  std::optional<std::size_t> fused_rendering{};

  [[nodiscard]] const jpeg::Header& header() const { return job->plan.fields[field]; }
  /// Where the Picture of one of the job's geometries is.
  [[nodiscard]] std::size_t picture_offset(const Extents& extents, std::size_t geometry) const {
    return extents.picture_offset(
        geometry == 0 ? number : extents.slots + first_further_picture + geometry - 1);
  }
  /// Where a component's plane is. For a geometry past the last, where they all end.
  [[nodiscard]] std::size_t plane_offset(std::size_t geometry, std::size_t component) const;
};

/// Whether a rendering is an intermediate that would only be a copy of component planes, as gray
/// usually is. No kernel writes it then, and its resizes read those planes.
bool is_component_planes(const picture::FramePlan& plan, const picture::Rendering& rendering);

/// Gives one JPEG the room that it needs on either route. `previous` is the slot before it, if any.
Slot allot_slot(Extents& extents, Job& job, std::size_t field, const Slot* previous);

/// A batch's buffers, once it has them.
struct BatchBuffers {
  opencl::Mirror input;
  const cl::Buffer& index; ///< On the host route, that is the input.
  const cl::Buffer& scratch;
  std::size_t intermediates_offset = 0; ///< In scratch. Those of the slots count from here.
  opencl::Mirror host_outputs;
  const memory::Buffer* device_outputs = nullptr;
  const memory::Buffer* cuda_outputs = nullptr;
};

/// The `Type` at a byte offset in the host's side of the input.
template <typename Type>
Type* at(std::uint8_t* input, std::size_t offset) {
  return reinterpret_cast<Type*>(input + offset);
}

/// Copies a table to the input, past the caches: a GPU reads dirty cache lines slowly.
void stream_table(std::span<const std::uint32_t> table, std::uint8_t* input, std::size_t offset);

} // namespace mjpegcl::kernel_routes
