// Deals out the room in a batch's buffers, which layout.h describes.
#pragma once

#include "layout.h"
#include "pipeline/job.hpp"

namespace mjpegcl::pipeline {

/// How the device route cuts a scan.
struct Chunking {
  std::uint32_t chunk_bits = 0;
  std::uint32_t run_up_bits = 0;
  std::uint32_t note_shift = 0;
};

/// One picture's offsets, as in layout::Picture.
struct Slot {
  Job* job = nullptr;
  std::size_t field = 0;
  bool builds_tables = false; ///< Else it uses those of the picture before it.
  Chunking chunking{};
  std::size_t tables = 0;
  std::size_t intervals = 0;
  std::size_t scan = 0;
  std::size_t entries = 0;
  std::size_t chunks = 0;
  std::size_t notes = 0;
  std::array<std::size_t, max_planes> planes{};
  /// Which buffer of its output launch each plane goes to.
  std::array<std::uint32_t, max_planes> target_buffers{};

  [[nodiscard]] const jpeg::Header& header() const { return job->plan.fields[field]; }
};

/// The bytes that have been dealt out.
struct Extents {
  std::size_t pictures = 0; ///< A count.
  std::size_t data = 0;     ///< Of input, ahead of the Pictures and Faults.
  std::size_t index = 0;
  std::size_t notes = 0;
  std::size_t planes = 0;
  std::size_t output = 0;

  [[nodiscard]] std::size_t picture_offset(std::size_t number) const {
    return data + number * sizeof(layout::Picture);
  }
  [[nodiscard]] std::size_t faults_offset(std::size_t number) const {
    return picture_offset(pictures) + number * sizeof(layout::Faults);
  }
  [[nodiscard]] std::size_t input() const { return faults_offset(pictures); }
  [[nodiscard]] std::size_t scratch() const { return std::max(notes, planes); }
};

/// Gives one picture its room. `previous` is the picture before it, if there is one, and
/// `batch_bytes` about how many compressed bytes the whole batch will have.
Slot allot_picture(Extents& extents, Job& job, std::size_t field, const Slot* previous,
                   std::size_t batch_bytes);

} // namespace mjpegcl::pipeline
