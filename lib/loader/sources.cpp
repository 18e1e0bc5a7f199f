#include "loader/sources.hpp"

#include <future>

namespace mjpegcl::loader {

Image image_at(const Collection& collection, std::uint64_t index) {
  const auto& entry = collection.at(index);
  if (const auto* frame = std::get_if<std::unique_ptr<const Image>>(&entry)) return **frame;
  Image image{.report = {.index = index}, .path = std::get_if<std::string>(&entry)};
  if (const auto* bytes = std::get_if<Bytes>(&entry)) image.packet.data = *bytes;
  return image;
}

std::optional<Image> CollectionSource::next() {
  if (position_ == order_.size()) return std::nullopt;
  return image_at(collection_, order_[position_++]);
}

VideoSource::VideoSource(const std::string& input, ReaderOptions options, const Poll& poll)
    : limits_{options.limits} {
  // The reader asks on threads of its own too, where `poll` may not be called.
  options.interrupted = [this] { return is_interrupted_.load(); };
  auto opening =
      std::async(std::launch::async, [&] { return std::make_unique<Reader>(input, options); });
  try {
    while (opening.wait_for(poll_interval) != std::future_status::ready) poll();
  } catch (...) {
    interrupt();
    throw;
  }
  reader_ = opening.get();
}

void VideoSource::take_shard(std::uint64_t index, std::uint64_t count) {
  shard_index_ = index;
  shard_count_ = count;
}

std::optional<Image> VideoSource::next() {
  while (!is_interrupted_) {
    std::optional<Packet> packet = reader_->next();
    if (!packet) break;
    Image image{.report = {.index = frames_,
                           .timestamp = packet->timestamp,
                           .file_index = reader_->file_index()},
                .packet = std::move(*packet)};
    frames_ += image.packet.loss ? image.packet.loss->frames : 1;
    try {
      latest_header_ = probe_packet(image.packet, limits_);
    } catch (const Error&) {
      image.neighbour = latest_header_;
    }
    if (packets_++ % shard_count_ == shard_index_) return image;
  }
  return std::nullopt;
}

Collection VideoSource::read_all(const Poll& poll) {
  Collection frames;
  while (std::optional<Image> frame = next()) {
    poll();
    frames.emplace_back(std::make_unique<const Image>(std::move(*frame)));
  }
  return frames;
}

} // namespace mjpegcl::loader
