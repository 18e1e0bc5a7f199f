#pragma once

#include "jpeg/damage.hpp"
#include "picture/frame_plan.hpp"

#include <list>

namespace mjpegcl::scheduler {

class Engine;

/// A packet on its way to being a frame.
struct Job {
  enum class Next {
    examine,
    decode, ///< By the back end of its batch.
    libjpeg,
    copy, ///< From the batch's buffer to destinations in host memory.
    nothing,
  };

  /// Whether a destination has events of the app's that have not happened yet.
  [[nodiscard]] bool has_busy_destination() const;
  /// Parses the packet and plans its outputs, or fails the frame.
  void examine(const Engine& engine);

  void leave_to_libjpeg(std::string_view reason);
  /// Tells that the back end has written the outputs, and what damage it has concealed in them.
  void set_decoded(Route route, jpeg::Damage damage);
  void fail(const std::exception& error);
  void fail_output(std::size_t number, const std::exception& error);
  /// Lets go of the packet's bytes and destinations, which may run the caller's deleters.
  void release_packet();

  /// Starts to fetch what receive() and the next send() touch, which a lane has written last.
  void prefetch_for_caller() const;
  /// Starts to fetch what examine() touches.
  void prefetch_for_lane() const;

  /// Null if the output goes to a buffer of the decoder's.
  [[nodiscard]] const std::shared_ptr<const Destination>& destination(std::size_t number) const {
    return plan.outputs[number].request.destination;
  }
  [[nodiscard]] bool has_destination_in(Memory memory, std::size_t number) const;
  /// A measure of its work: the pixels of the source, or of the resized outputs if those are more.
  [[nodiscard]] std::size_t pixels() const;

  // The scheduler reads these while it holds its mutex. They come first, so that they share a cache
  // line with the links of the job's list.
  Next next = Next::examine;
  bool waits_for_app = false; ///< What has_busy_destination() said when it was last asked.
  bool finished = false;      ///< Unlike the rest, guarded by the scheduler's mutex.
  std::uint32_t stream = 0;
  std::size_t packet_bytes = 0;
  std::uint64_t index = 0;

  Packet packet;
  Frame frame;
  picture::FramePlan plan;

private:
  void choose_steps();
};

/// A job moves from list to list by splicing, which cannot fail and keeps its address.
using Jobs = std::list<Job>;

} // namespace mjpegcl::scheduler
