#include "loader/sources.hpp"

#include <future>

namespace mjpegcl::loader {
namespace {

std::optional<FrameInfo> header_of(const Packet& packet, const Limits& limits) try {
  return probe_packet(packet, limits);
} catch (const Error&) {
  return std::nullopt;
}

} // namespace

Image image_at(const Collection& collection, std::uint64_t index) {
  const auto& entry = collection.at(index);
  Image image{.report = {.index = index}, .path = std::get_if<std::string>(&entry)};
  if (const auto* bytes = std::get_if<Bytes>(&entry)) image.packet.data = *bytes;
  return image;
}

Image image_at(const Clip& clip, std::uint64_t number) {
  return {.report = {.index = number}, .clip = &clip};
}

void read_frames(std::span<Image> images, const Limits& limits, const Poll& poll) {
  if (images.empty() || images.front().clip == nullptr) return;
  const Clip& clip = *images.front().clip;
  // `poll` is not called during one read, so the reads are kept short.
  constexpr std::size_t most_at_once = 512;
  for (std::size_t first = 0; first < images.size(); first += most_at_once) {
    poll();
    const std::span some = images.subspan(first, std::min(most_at_once, images.size() - first));
    std::vector<std::uint64_t> numbers;
    for (const Image& image : some) numbers.push_back(image.report.index);
    for (std::size_t at = 0; Packet & packet : clip.packets(numbers)) {
      Image& image = some[at++];
      image.report.timestamp = packet.timestamp;
      image.report.file_index = clip.file_index(image.report.index);
      if (packet.loss) image.fallback_header = header_of(clip.packet(0), limits);
      image.packet = std::move(packet);
    }
  }
}

VideoSource::VideoSource(const std::string& input, ReaderOptions options, const Poll& poll)
    : limits_{options.limits} {
  // The Reader also calls `interrupted` on its own threads, where `poll` may not be called. So the
  // input is opened on another thread, while this one polls.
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

std::optional<Image> VideoSource::next() {
  std::optional<Packet> packet = is_interrupted_ ? std::nullopt : reader_->next();
  if (!packet) return std::nullopt;
  Image image{.report = {.index = frames_,
                         .timestamp = packet->timestamp,
                         .file_index = reader_->file_index()},
              .packet = std::move(*packet)};
  frames_ += image.packet.loss ? image.packet.loss->frames : 1;
  if (std::optional<FrameInfo> header = header_of(image.packet, limits_)) {
    latest_header_ = std::move(header);
  } else {
    image.fallback_header = latest_header_;
  }
  return image;
}

} // namespace mjpegcl::loader
