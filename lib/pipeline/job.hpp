#pragma once

#include "picture/geometry.hpp"
#include "pipeline/engine.hpp"

namespace mjpegcl::pipeline {

/// A packet on its way to being a frame.
struct Job {
  enum class Next {
    examine,
    kernels,
    libjpeg,
    copy, ///< From the batch's buffer to a destination in host memory.
    nothing,
  };

  /// Parses the packet, and settles whether it fails or needs libjpeg-turbo.
  void examine(const Engine& engine);
  /// Does the step that is next after a batch has run: libjpeg or copy.
  void finish_on_cpu(Engine& engine, Workspace& workspace) noexcept;

  void leave_to_libjpeg(std::string_view reason);
  void fail(const std::exception& error);

  [[nodiscard]] bool goes_to(Memory memory) const;
  [[nodiscard]] std::size_t pixels() const;

  Packet packet;
  Next next = Next::examine;
  bool waits_for_app = false; ///< Its destination has events that had not happened yet.
  bool finished = false;      ///< Unlike the rest, guarded by the pipeline's mutex.
  std::size_t packet_bytes = 0;
  std::uint64_t index = 0;
  Frame frame;
  picture::FramePlan plan;

private:
  void copy_to_destination();
  void decode_with_libjpeg(Engine& engine, Workspace& workspace);
};

} // namespace mjpegcl::pipeline
