#include "loader/assemble.hpp"

#include "loader/augment.hpp"
#include "loader/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace mjpegcl::loader {
namespace {

/// A JPEG of one black pixel. It is decoded and stretched into the place of a failed image, which
/// fills that place whatever the array's format, normalisation and memory are.
Packet black_jpeg() {
  std::vector<std::uint8_t> bytes{0xFF, 0xD8, 0xFF, 0xDB, 0, 67, 0}; // SOI, and DQT with...
  bytes.resize(bytes.size() + 64, 8);                                // ...all quantisers 8.
  bytes.insert(bytes.end(), {0xFF, 0xC0, 0, 11, 8, 0, 1, 0, 1, 1, 1, 0x11, 0}); // SOF: 1x1, grey.
  bytes.insert(bytes.end(),
               {0xFF, 0xDA, 0, 8, 1, 1, 0, 0, 63, 0});       // SOS, with the standard tables.
  bytes.insert(bytes.end(), {0xF9, 0xFE, 0xBF, 0xFF, 0xD9}); // A DC of -128, end of block, and EOI.
  return Packet::from(std::move(bytes));
}

bool is_given(Size size) {
  return size.width > 0 && size.height > 0;
}

/// Chooses the image's crop, mirror and size from its header. If that is not possible, marks the
/// image as failed.
void examine(Image& image, const Request& request, const Limits& limits) {
  Report& report = image.report;
  const auto measure = [&](const FrameInfo& header) {
    choose_crop_and_mirror(request, header, report);
    Output output = request.output;
    output.crop = report.crop;
    const Size size = output_size(header, output, limits);
    check_size(request, size);
    image.size = size;
  };
  if (const std::optional<Loss>& loss = image.packet.loss) {
    report.fail(ErrorCode::frames_lost, loss->cause);
    report.lost_frames = loss->frames;
  }
  try {
    if (image.fallback_header) measure(*image.fallback_header);
    if (report.status == Status::clean) measure(probe_packet(image.packet, limits));
  } catch (const Error& error) {
    if (report.status == Status::clean) report.fail(error.code(), error.what());
  }
}

/// The size of the images in an array: the one that was asked for, or else the commonest.
Size common_size(std::span<const Image> images, const Request& request) {
  if (is_given(request.output.size)) return request.output.size;
  std::map<std::pair<int, int>, std::size_t> counts;
  Size commonest{2, 2}; // This is used if no image has a size. It is valid in every format.
  std::size_t most = 0;
  for (const Image& image : images) {
    if (!image.size) continue;
    const std::size_t count = ++counts[{image.size->width, image.size->height}];
    if (count > most) std::tie(commonest, most) = std::pair{*image.size, count};
  }
  return commonest;
}

/// Whether an error is the fault of the machine and not of the image. Skipping the images with such
/// an error would skip them all.
bool is_fatal(ErrorCode error) {
  return error == ErrorCode::device_failure || error == ErrorCode::out_of_memory;
}

/// The images that make up one array, while it is being assembled.
struct Group {
  Size size;
  std::vector<Image*> members; ///< In their order in the array.
  std::vector<Report> skipped{};
  Array array{};
};

/// Decodes images into arrays. Damage shows only once an image has been decoded, and skipping the
/// image then leaves a gap. The gap is closed by decoding the array again without that image, so no
/// code is needed to copy within each kind of memory.
class Assembler {
public:
  Assembler(const Request& request, SharedDecoder& decoder, const Poll& poll)
      : request_{request}, decoder_{decoder}, poll_{poll} {}

  std::vector<Array> run(std::span<Image> images) {
    const std::size_t step = std::max<std::size_t>(request_.batch_size, 1);
    // If the size is known, a clip's first frames can be decoded while the rest are being read.
    const bool overlaps = !images.empty() && images.front().clip != nullptr &&
                          is_given(request_.output.size) && step > frames_per_read;
    if (!overlaps) read_frames(images, decoder_.limits(), poll_);
    for (std::size_t first = 0; first < images.size(); first += step) {
      const std::span members = images.subspan(first, std::min(step, images.size() - first));
      overlaps ? start_group_while_reading(members) : start_group(members);
    }
    do {
      decode_queued();
      for (Group& group : groups_) {
        if (skip_bad_members(group)) queue_all(group);
      }
    } while (!packets_.empty());
    fill_failed_members();

    std::vector<Array> arrays;
    for (Group& group : groups_) {
      Array& array = arrays.emplace_back(std::move(group.array));
      for (Image* member : group.members) array.images.push_back(std::move(member->report));
      array.skipped = std::move(group.skipped);
      std::ranges::stable_sort(array.skipped, {}, &Report::index);
    }
    return arrays;
  }

private:
  /// A GPU batch of 1080p. Each read is decoded while the next is under way.
  static constexpr std::size_t frames_per_read = 64;

  void start_group_while_reading(std::span<Image> images) {
    Group& group = groups_.emplace_back(Group{request_.output.size, {}});
    allocate(group, images.size());
    for (std::size_t first = 0; first < images.size(); first += frames_per_read) {
      const std::span some =
          images.subspan(first, std::min(frames_per_read, images.size() - first));
      read_frames(some, decoder_.limits(), poll_);
      for (Image& image : some) {
        examine(image, request_, decoder_.limits());
        group.members.push_back(&image);
        queue(group, group.members.size() - 1);
      }
      send_queued();
    }
  }

  void start_group(std::span<Image> images) {
    for (Image& image : images) examine(image, request_, decoder_.limits());
    Group& group = groups_.emplace_back(Group{common_size(images, request_), {}});
    for (Image& image : images) {
      group.members.push_back(&image);
      if (image.report.status == Status::failed || image.size == group.size) continue;
      const Size own = image.size.value_or(Size{});
      image.report.fail(ErrorCode::invalid_argument,
                        fmt::format("it is {} pixels high and {} wide, but its batch is {} by {}; "
                                    "give a size to resize them all to",
                                    own.height, own.width, group.size.height, group.size.width));
    }
    skip_bad_members(group);
    queue_all(group);
  }

  /// Returns whether it has skipped any.
  bool skip_bad_members(Group& group) const {
    if (request_.bad_images != BadImages::skip) return false;
    return std::erase_if(group.members, [&](const Image* member) {
             const bool is_bad = member->report.status != Status::clean;
             if (is_bad) group.skipped.push_back(member->report);
             return is_bad;
           }) > 0;
  }

  void allocate(Group& group, std::size_t count) {
    poll_();
    group.array = {};
    group.array = allocate_array(request_, group.size, count, decoder_.decoder());
  }

  void queue(const Group& group, std::size_t position) {
    Image& image = *group.members[position];
    if (image.report.status == Status::failed) return;
    Output& output =
        packets_.emplace_back(image.packet)
            .outputs.emplace_back(output_for_image(request_, group.array, group.size, position));
    output.crop = image.report.crop;
    output.mirror = image.report.mirror;
    queued_.push_back(&image.report);
  }

  /// Gives the group a new array, and queues its members for that.
  void queue_all(Group& group) {
    allocate(group, group.members.size());
    for (std::size_t position = 0; position < group.members.size(); ++position)
      queue(group, position);
  }

  void send_queued() {
    submission_.send(packets_, poll_);
    packets_.clear();
  }

  void decode_queued() {
    send_queued();
    const std::vector<Report> outcomes = submission_.finish();
    for (std::size_t at = 0; at < outcomes.size(); ++at) {
      const Report& outcome = outcomes[at];
      if (is_fatal(outcome.error)) throw Error{outcome.error, outcome.reason};
      queued_[at]->take_outcome(outcome);
    }
    queued_.clear();
  }

  void fill_failed_members() {
    for (const Group& group : groups_) {
      for (std::size_t position = 0; position < group.members.size(); ++position) {
        if (group.members[position]->report.status != Status::failed) continue;
        Output& output = packets_.emplace_back(black_).outputs.emplace_back(
            output_for_image(request_, group.array, group.size, position));
        output.crop.reset();
        output.size = group.size;
        output.fit = Fit::stretch;
      }
    }
    send_queued();
    for (const Report& outcome : submission_.finish()) {
      if (outcome.status != Status::clean) throw Error{outcome.error, outcome.reason};
    }
  }

  const Request& request_;
  SharedDecoder& decoder_;
  const Poll& poll_;
  const Packet black_ = black_jpeg();
  std::vector<Group> groups_;
  std::vector<Packet> packets_; ///< Queued, and not yet sent.
  /// The report of each packet that was queued since the submission last finished.
  std::vector<Report*> queued_;
  SharedDecoder::Submission submission_{
      /// This comes last, so that it is destroyed first: its destructor waits for the decoder.
      decoder_};
};

} // namespace

void check_request(const Request& request, const Limits& limits) {
  check_layout(request);
  if (request.random_crop) check_random_crop(*request.random_crop);
  Output output = request.output;
  output.crop.reset(); // The crop is not checked here, since whether it fits depends on the image.
  output_size({.width = 1, .height = 1}, output, limits);
  check_size(request, output.size);
}

std::vector<Array> assemble(std::span<Image> images, const Request& request, SharedDecoder& decoder,
                            FileBuffers& files, const Poll& poll) {
  files.read(images, decoder.limits(), poll);
  return Assembler{request, decoder, poll}.run(images);
}

} // namespace mjpegcl::loader
