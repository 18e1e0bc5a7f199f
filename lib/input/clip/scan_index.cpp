// An index that is built by reading the input, so that it has exactly the frames that a Reader
// returns.
#include "input/clip/frame_index.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <shared_mutex>

namespace mjpegcl::input {
namespace {

/// One packet of the reader's, without its bytes.
struct Entry {
  std::uint64_t first_frame = 0;
  std::int64_t timestamp = 0;
  std::uint64_t offset = 0;
  std::size_t size = 0;
  std::size_t file_index = 0;
  /// False if the packet is not simply those bytes of the file: ASF cuts frames into fragments, and
  /// a frame that lacks tables is given them.
  bool lies_in_file = true;
  FieldOrder field_order = FieldOrder::progressive;
  int hidden_rows = 0;
  std::shared_ptr<const Loss> loss{};
};

std::uint64_t frames_in(const Packet& packet) {
  return packet.loss ? packet.loss->frames : 1;
}

/// Whether the packet is simply the bytes of the file at its `tag`. Joining fragments or adding
/// tables shifts the packet's end relative to the file, so comparing its two ends is enough.
bool lies_in(const FileStream& file, const Packet& packet) {
  std::array<std::uint8_t, 64> buffer{};
  const std::span sample = std::span{buffer}.first(std::min(buffer.size(), packet.data.size()));
  return std::ranges::all_of(
      std::array{std::size_t{}, packet.data.size() - sample.size()}, [&](std::size_t at) {
        return file.read_at(packet.tag + at, sample) == sample.size() &&
               std::ranges::equal(sample, packet.data.subspan(at, sample.size()));
      });
}

class ScanIndex final : public FrameIndex {
public:
  ScanIndex(Reader reader, std::span<const std::string> inputs, ReaderOptions options)
      : inputs_{inputs.begin(), inputs.end()}, options_{std::move(options)}, info_{reader.info()},
        scanner_{std::move(reader)} {
    if (info_.files.size() == 1)
      only_file_ = std::make_shared<FileStream>(info_.files[0], options_);
  }

  bool has_frame(std::uint64_t number) override {
    while (number >= known_frames()) {
      const std::scoped_lock lock{scan_mutex_};
      if (number >= known_frames() && !scan_packet()) return false;
    }
    return true;
  }

  [[nodiscard]] std::uint64_t known_frames() const override { return known_frames_; }
  [[nodiscard]] std::size_t file_index(std::uint64_t number) const override {
    return entry_of(number).file_index;
  }

  /// The frames of a lost run follow each other at the clip's rate.
  [[nodiscard]] std::int64_t timestamp(std::uint64_t number) const override {
    const Entry& entry = entry_of(number);
    const double step = !info_.time_base ? 1
                        : info_.frame_rate
                            ? 1 / info_.frame_rate->value() / info_.time_base->value()
                            : 0;
    return entry.timestamp + std::llround(step * static_cast<double>(number - entry.first_frame));
  }

  std::optional<Packet> read(std::uint64_t number) override {
    const Entry& entry = entry_of(number);
    Packet packet{.timestamp = timestamp(number), .tag = entry.offset};
    if (entry.loss) {
      packet.loss = Loss{entry.loss->cause};
      return packet;
    }
    if (!entry.lies_in_file) return replay(number);
    packet.field_order = entry.field_order;
    packet.hidden_rows = entry.hidden_rows;
    packet.orientation = orientation_;
    packet.matrix = info_.matrix;
    packet.has_fourcc = has_fourcc_;
    if (entry.size > 0) memory_->read(*open(entry.file_index), entry.offset, entry.size, packet);
    return packet;
  }

private:
  [[nodiscard]] std::shared_ptr<const FileStream> open(std::size_t file_index) const {
    return only_file_ ? only_file_
                      : std::make_shared<FileStream>(info_.files[file_index], options_);
  }

  [[nodiscard]] const Entry& entry_of(std::uint64_t number) const {
    const std::shared_lock lock{entries_mutex_};
    return *std::prev(std::ranges::upper_bound(entries_, number, {}, &Entry::first_frame));
  }

  /// Returns false at the end.
  bool scan_packet() {
    if (failure_) std::rethrow_exception(failure_);
    if (!scanner_) return false;
    if (options_.interrupted && options_.interrupted()) {
      throw Error{ErrorCode::io, info_.name + ": the scan was interrupted"};
    }
    try {
      const std::optional<Packet> packet = scanner_->next();
      if (packet) {
        add(*packet, scanner_->file_index());
      } else {
        scanner_.reset();
      }
      return packet.has_value();
    } catch (...) {
      failure_ =
          std::current_exception(); // A packet may have been missed, so the scan cannot go on.
      throw;
    }
  }

  void add(const Packet& packet, std::size_t file_index) {
    Entry entry{.first_frame = known_frames_,
                .timestamp = packet.timestamp,
                .offset = packet.tag,
                .size = packet.data.size(),
                .file_index = file_index,
                .lies_in_file = packet.data.empty() || lies_in(*open(file_index), packet),
                .field_order = packet.field_order,
                .hidden_rows = packet.hidden_rows};
    if (packet.loss) {
      entry.loss = std::make_shared<const Loss>(*packet.loss);
    } else {
      orientation_ = packet.orientation;
      has_fourcc_ = packet.has_fourcc;
    }
    const std::scoped_lock lock{entries_mutex_};
    entries_.push_back(std::move(entry));
    known_frames_ += frames_in(packet);
  }

  /// Reads the frame again with a second Reader. That goes on from where it stopped, or starts over
  /// if it is already past the frame.
  Packet replay(std::uint64_t number) {
    const std::scoped_lock lock{replay_mutex_};
    if (!replayer_ || replayed_frames_ > number) {
      replayer_.emplace(inputs_, options_);
      replayed_frames_ = 0;
    }
    while (std::optional<Packet> packet = replayer_->next()) {
      replayed_frames_ += frames_in(*packet);
      if (replayed_frames_ > number) return std::move(*packet);
    }
    throw Error{ErrorCode::io, info_.name + ": it has changed since it was opened"};
  }

  std::vector<std::string> inputs_;
  ReaderOptions options_;
  StreamInfo info_;
  std::shared_ptr<const FileStream> only_file_;
  std::shared_ptr<PacketMemory> memory_ = std::make_shared<PacketMemory>();
  // These two are the same for all packets of a track.
  std::atomic<Orientation> orientation_ = Orientation::none;
  std::atomic<bool> has_fourcc_ = false;

  std::mutex scan_mutex_;
  std::optional<Reader> scanner_; ///< Unset once it has come to the end.
  std::exception_ptr failure_;

  mutable std::shared_mutex entries_mutex_;
  std::deque<Entry> entries_; ///< An entry never moves or changes.
  std::atomic<std::uint64_t> known_frames_ = 0;

  std::mutex replay_mutex_;
  std::optional<Reader> replayer_;
  std::uint64_t replayed_frames_ = 0;
};

} // namespace

std::unique_ptr<FrameIndex> make_scan_index(Reader reader, std::span<const std::string> inputs,
                                            const ReaderOptions& options) {
  return std::make_unique<ScanIndex>(std::move(reader), inputs, options);
}

} // namespace mjpegcl::input
