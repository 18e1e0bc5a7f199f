// The ways to find a clip's frames.
#pragma once

#include "input/file_stream.hpp"

#include <mutex>

namespace mjpegcl::input {

/// Several threads may call it at once. Only has_frame() accepts a number that is past the end.
class FrameIndex {
public:
  virtual ~FrameIndex() = default;

  /// This may read more of the input to find out.
  virtual bool has_frame(std::uint64_t number) = 0;
  /// How many frames have been found so far.
  [[nodiscard]] virtual std::uint64_t known_frames() const = 0;
  [[nodiscard]] virtual std::int64_t timestamp(std::uint64_t number) const = 0;
  [[nodiscard]] virtual std::size_t file_index(std::uint64_t /*number*/) const { return 0; }
  /// Returns nothing if the frame is not where a container's index says.
  virtual std::optional<Packet> read(std::uint64_t number) = 0;
};

/// Returns an index that reads through the inputs, as far as the frames that are asked for.
/// `reader` must be open on them, and must not have returned a packet yet.
std::unique_ptr<FrameIndex> make_scan_index(Reader reader, std::span<const std::string> inputs,
                                            const ReaderOptions& options);

/// Reads packets into recycled memory, because faulting in fresh pages costs as much as the
/// reading. Any thread may call it. It must be owned by a shared_ptr, since its packets keep it
/// alive.
class PacketMemory : public std::enable_shared_from_this<PacketMemory> {
public:
  PacketMemory();

  /// Sets the packet's data and owner. The data is shorter if the file has shrunk.
  void read(const FileStream& file, std::uint64_t offset, std::size_t size, Packet& packet);

private:
  struct Block {
    std::unique_ptr<std::uint8_t[]> bytes;
    std::size_t size = 0;
  };

  Block take(std::size_t size);
  void give_back(Block block) noexcept;

  std::mutex mutex_;
  std::vector<Block> spare_;
  std::size_t spare_bytes_ = 0;
};

} // namespace mjpegcl::input
