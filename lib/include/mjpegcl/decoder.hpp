// The decoder. Packets go in, and frames come out in order:
//
//   mjpegcl::Decoder decoder{{.format = mjpegcl::PixelFormat::nv12}};
//   for (const mjpegcl::Packet& packet : packets) {
//     while (!decoder.send(packet)) show(*decoder.receive());    // full: make room
//     while (auto frame = decoder.try_receive()) show(*frame);   // whatever is ready
//   }
//   while (auto frame = decoder.receive()) show(*frame);         // drain
//
// Every packet gives exactly one frame, whatever its bytes are; look at Frame::status. Decoding
// starts as soon as a packet is sent: batches form from the packets that arrive while the device
// is busy, and nothing waits for one to fill.
#pragma once

#include <mjpegcl/devices.hpp>
#include <mjpegcl/frame.hpp>
#include <mjpegcl/options.hpp>
#include <mjpegcl/packet.hpp>
#include <mjpegcl/profile.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace mjpegcl {

/// What a decoder made of its options.
struct Configuration {
  std::optional<DeviceInfo> device{}; ///< Unset if OpenCL is not used.
  Route route = Route::libjpeg;       ///< For the frames that the kernels take.
  int threads = 0;
  int batch = 0; ///< For frames like the latest.
  int batches_in_flight = 0;
  int max_frames_in_flight = 0; ///< For frames like the latest.
  int work_group_size = 0;
  std::size_t memory_budget = 0;
  std::size_t peak_memory = 0; ///< The most of the budget that was ever in use.
};

/// Any threads may send and receive at once, such as one for each camera and one consumer.
/// decode() needs the decoder to itself. Separate decoders have no threads or buffers in common.
///
/// With the automatic device and route, and host memory, the first frames are decoded on the CPU.
/// The device is opened in the background once a job has gone on for over half a second, so a short
/// job never pays for it. A call that needs the device opens it at once, and waits about 0.3 s for
/// that: configuration(), those of opencl.hpp and sharing.hpp, and sending an output for its
/// memory. So does sending the first packet of a job that is known to be long, if its frames are
/// very large.
///
/// A decoder does not survive fork(): in the child its calls throw Error, and destroying it does
/// nothing. The child can make a new one, which uses libjpeg-turbo if the parent had used OpenCL.
class MJPEGCL_API Decoder {
public:
  /// Throws Error for invalid options, or a device or route that is not there.
  explicit Decoder(const Options& options = {});
  Decoder(Decoder&&) noexcept;
  Decoder& operator=(Decoder&&) noexcept;
  /// As reset(). Frames that were received stay valid.
  ~Decoder();

  /// Takes a packet, or returns false if the bound on frames in flight is reached: receive a frame
  /// and send the packet again. Never waits for a frame. Throws Error if the packet has bytes but
  /// no owner.
  [[nodiscard]] bool send(const Packet& packet);
  /// As send(), but waits up to `timeout` for another thread to receive a frame.
  [[nodiscard]] bool send(const Packet& packet, std::chrono::nanoseconds timeout);

  /// Takes packets from the front of the list until the bound is reached, and returns how many. It
  /// waits up to `timeout` for room for the first. Packets that are sent together share a batch.
  [[nodiscard]] std::size_t send_some(std::span<const Packet> packets,
                                      std::chrono::nanoseconds timeout = {});

  /// Waits for the next frame. Returns nothing only if no frame is in flight.
  /// Throws Error with ErrorCode::frames_held if frames that the caller keeps leave no memory for
  /// the next one. Nothing is lost by that: drop some and call again.
  std::optional<Frame> receive();
  /// Returns the next frame if it is ready within `timeout`, which it also waits for while nothing
  /// is in flight. Throws as receive() does.
  std::optional<Frame> try_receive(std::chrono::nanoseconds timeout = {});

  /// Sends all packets and hands each frame to `consume`, on this thread. No frame may be in
  /// flight. If anything throws, the decoder is reset first.
  void decode(std::span<const Packet> packets, const std::function<void(Frame)>& consume);
  /// Returns a frame for each packet, in their order. All must fit in the memory budget at once.
  std::vector<Frame> decode(std::span<const Packet> packets);
  Frame decode(Bytes jpeg);

  /// Drops every frame in flight, as for a seek. On return the decoder has let go of all packets
  /// and destinations.
  void reset();

  /// Frees the buffers that are kept for reuse, and returns how many bytes they had. Later frames
  /// allocate what they need again.
  std::size_t release_idle_memory();

  /// Memory to read or receive packets into. A graphics card fetches large packets from it by
  /// itself, which spares the CPU nearly all of its work on them. Getting it takes about 0.4 ms a
  /// megabyte, so fill it with many packets and use it again. It is ordinary memory if no card is
  /// in use yet. It does not count toward the budget, and may outlive the decoder.
  [[nodiscard]] std::shared_ptr<std::uint8_t[]> allocate_for_packets(std::size_t bytes);

  /// Frames sent and not yet received.
  [[nodiscard]] std::size_t frames_in_flight() const;
  [[nodiscard]] Configuration configuration() const;
  /// What has run since the last call, if Options::profile is set. It grows until it is taken.
  std::vector<StageRun> take_profile();

  class Pipeline;
  /// For opencl.hpp and sharing.hpp.
  [[nodiscard]] const Pipeline& pipeline() const;

private:
  /// Throws Error if the decoder was made by another process.
  [[nodiscard]] Pipeline& own_pipeline() const;

  std::unique_ptr<Pipeline> pipeline_;
};

} // namespace mjpegcl
