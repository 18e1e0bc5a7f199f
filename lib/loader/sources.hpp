// Where a loader's images come from.
#pragma once

#include "loader/request.hpp"

#include <mjpegcl/reader.hpp>

#include <atomic>
#include <variant>

namespace mjpegcl::loader {

class ImageSource {
public:
  virtual ~ImageSource() = default;

  /// Only one thread may call this at a time. Returns nothing at the end, and throws Error if
  /// reading fails.
  virtual std::optional<Image> next() = 0;
  /// Ends a wait in next(), and the source with it. Any thread may call it.
  virtual void interrupt() {}
  /// Whether next() may have to wait for an image that a camera has not yet captured.
  [[nodiscard]] virtual bool is_live() const { return false; }
};

/// JPEGs that can be had in any order: the caller's bytes, or the paths of files.
using Collection = std::vector<std::variant<Bytes, std::string>>;

// These return an Image that only points to its data, so the collection or the clip must outlive
// it.
Image image_at(const Collection& collection, std::uint64_t index);
Image image_at(const Clip& clip, std::uint64_t number);

/// Reads the packets of those images that are a clip's frames. They must all be of one clip.
void read_frames(std::span<Image> images, const Limits& limits, const Poll& poll);

/// Some images of a collection or a clip, which must outlive it, in a given order.
template <typename Images>
class OrderedSource final : public ImageSource {
public:
  OrderedSource(const Images& images, std::vector<std::uint64_t> order)
      : images_{images}, order_{std::move(order)} {}

  std::optional<Image> next() override {
    if (position_ == order_.size()) return std::nullopt;
    return image_at(images_, order_[position_++]);
  }

private:
  const Images& images_;
  std::vector<std::uint64_t> order_;
  std::size_t position_ = 0;
};

/// The frames of whatever a Reader reads.
class VideoSource final : public ImageSource {
public:
  /// Opens the input, which may wait for a camera.
  VideoSource(const std::string& input, ReaderOptions options, const Poll& poll);

  std::optional<Image> next() override;
  void interrupt() override { is_interrupted_ = true; }
  [[nodiscard]] bool is_live() const override { return info().is_live; }

  [[nodiscard]] const StreamInfo& info() const { return reader_->info(); }

private:
  std::atomic<bool> is_interrupted_ = false;
  Limits limits_;
  std::unique_ptr<Reader> reader_;
  std::uint64_t frames_ = 0; ///< The frames read so far, lost ones included.
  std::optional<FrameInfo> latest_header_;
};

} // namespace mjpegcl::loader
