// Where a loader's images come from.
#pragma once

#include "loader/request.hpp"

#include <mjpegcl/reader.hpp>

#include <atomic>
#include <variant>

namespace mjpegcl::loader {

class Source {
public:
  virtual ~Source() = default;

  /// One thread at a time. Returns nothing at the end, and throws Error if reading fails.
  virtual std::optional<Image> next() = 0;
  /// Ends a wait in next(), and the source with it. Any thread may call it.
  virtual void interrupt() {}
  /// Whether next() may wait for an image that has yet to be taken.
  [[nodiscard]] virtual bool is_live() const { return false; }
};

/// JPEGs that can be had in any order: the caller's bytes, the path of a file, or a video's frame.
using Collection = std::vector<std::variant<Bytes, std::string, std::unique_ptr<const Image>>>;

Image image_at(const Collection& collection, std::uint64_t index);

/// The images of a collection, which must outlive it, in the order of some of their indices.
class CollectionSource final : public Source {
public:
  CollectionSource(const Collection& collection, std::vector<std::uint64_t> order)
      : collection_{collection}, order_{std::move(order)} {}

  std::optional<Image> next() override;

private:
  const Collection& collection_;
  std::vector<std::uint64_t> order_;
  std::size_t position_ = 0;
};

/// The frames of whatever a Reader reads.
class VideoSource final : public Source {
public:
  /// Opens the input, which may wait for a camera.
  VideoSource(const std::string& input, ReaderOptions options, const Poll& poll);

  std::optional<Image> next() override;
  void interrupt() override { is_interrupted_ = true; }
  [[nodiscard]] bool is_live() const override { return info().is_live; }

  [[nodiscard]] const StreamInfo& info() const { return reader_->info(); }
  /// From now on, gives only packet `index` of each `count`.
  void take_shard(std::uint64_t index, std::uint64_t count);
  /// Reads the rest of the frames into memory, as they are compressed.
  Collection read_all(const Poll& poll);

private:
  std::atomic<bool> is_interrupted_ = false;
  Limits limits_;
  std::unique_ptr<Reader> reader_;
  std::uint64_t packets_ = 0;
  std::uint64_t frames_ = 0; ///< Lost ones included.
  std::uint64_t shard_index_ = 0;
  std::uint64_t shard_count_ = 1;
  std::optional<FrameInfo> latest_header_;
};

} // namespace mjpegcl::loader
