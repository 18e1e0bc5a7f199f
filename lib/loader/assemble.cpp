#include "loader/assemble.hpp"

#include "loader/augment.hpp"
#include "loader/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace mjpegcl::loader {
namespace {

/// One black pixel. Decoding it to the place of a failed image fills that in whatever format,
/// normalisation and memory the array has.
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

/// Settles the image's crop, mirror and size from its header, or fails it.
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
    if (image.neighbour) measure(*image.neighbour);
    if (report.status == Status::clean) measure(probe_packet(image.packet, limits));
  } catch (const Error& error) {
    if (report.status == Status::clean) report.fail(error.code(), error.what());
  }
}

/// The size of the images in an array: the one that was asked for, or else the commonest.
Size common_size(std::span<const Image> images, const Request& request) {
  if (is_given(request.output.size)) return request.output.size;
  std::map<std::pair<int, int>, std::size_t> counts;
  Size commonest{2, 2}; // If no image has a size. Every format can have this one.
  std::size_t most = 0;
  for (const Image& image : images) {
    if (!image.size) continue;
    const std::size_t count = ++counts[{image.size->width, image.size->height}];
    if (count > most) std::tie(commonest, most) = std::pair{*image.size, count};
  }
  return commonest;
}

/// Whether an error is the machine's. Skipping those images would skip them all.
bool is_fatal(ErrorCode error) {
  return error == ErrorCode::device_failure || error == ErrorCode::out_of_memory;
}

/// An array in the making.
struct Group {
  Size size;
  std::vector<Image*> members; ///< By slot.
  std::vector<Report> skipped{};
  Array array{};
};

/// Damage shows only once an image has been decoded. To close the gap that it leaves, its array is
/// decoded again without it, which needs no way to copy within each kind of memory.
class Assembler {
public:
  Assembler(const Request& request, SharedDecoder& decoder, const Poll& poll)
      : request_{request}, decoder_{decoder}, poll_{poll} {}

  std::vector<Array> run(std::span<Image> images) {
    const std::size_t step = std::max<std::size_t>(request_.batch_size, 1);
    std::vector<Group> groups;
    for (std::size_t first = 0; first < images.size(); first += step) {
      groups.push_back(form_group(images.subspan(first, std::min(step, images.size() - first))));
    }

    for (Group& group : groups) {
      skip_bad_members(group);
      queue_members(group);
    }
    while (decode_queued()) {
      for (Group& group : groups) {
        if (skip_bad_members(group)) queue_members(group);
      }
    }
    fill_failed_members(groups);

    std::vector<Array> arrays;
    for (Group& group : groups) {
      Array& array = arrays.emplace_back(std::move(group.array));
      for (Image* member : group.members) array.images.push_back(std::move(member->report));
      array.skipped = std::move(group.skipped);
      std::ranges::stable_sort(array.skipped, {}, &Report::index);
    }
    return arrays;
  }

private:
  [[nodiscard]] Group form_group(std::span<Image> images) const {
    for (Image& image : images) examine(image, request_, decoder_.limits());
    Group group{common_size(images, request_), {}};
    for (Image& image : images) {
      group.members.push_back(&image);
      if (image.report.status == Status::failed || image.size == group.size) continue;
      const Size own = image.size.value_or(Size{});
      image.report.fail(ErrorCode::invalid_argument,
                        fmt::format("it is {} pixels high and {} wide, but its batch is {} by {}; "
                                    "give a size to resize them all to",
                                    own.height, own.width, group.size.height, group.size.width));
    }
    return group;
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

  /// Gives the group a new array, and queues the members that can be decoded.
  void queue_members(Group& group) {
    poll_();
    group.array = {};
    group.array = allocate_array(request_, group.size, group.members.size(), decoder_.decoder());
    for (std::size_t slot = 0; slot < group.members.size(); ++slot) {
      Image& image = *group.members[slot];
      if (image.report.status == Status::failed) continue;
      Output& output =
          packets_.emplace_back(image.packet)
              .outputs.emplace_back(output_for_slot(request_, group.array, group.size, slot));
      output.crop = image.report.crop;
      output.mirror = image.report.mirror;
      queued_.push_back(&image.report);
    }
  }

  /// Returns false if nothing was queued.
  bool decode_queued() {
    if (packets_.empty()) return false;
    const std::vector<Report> outcomes = decoder_.decode(packets_, poll_);
    for (std::size_t at = 0; at < outcomes.size(); ++at) {
      const Report& outcome = outcomes[at];
      if (is_fatal(outcome.error)) throw Error{outcome.error, outcome.reason};
      queued_[at]->take_outcome(outcome);
    }
    packets_.clear();
    queued_.clear();
    return true;
  }

  void fill_failed_members(std::span<const Group> groups) {
    const Packet black = black_jpeg();
    std::vector<Packet> fills;
    for (const Group& group : groups) {
      for (std::size_t slot = 0; slot < group.members.size(); ++slot) {
        if (group.members[slot]->report.status != Status::failed) continue;
        Output& output = fills.emplace_back(black).outputs.emplace_back(
            output_for_slot(request_, group.array, group.size, slot));
        output.crop.reset();
        output.size = group.size;
        output.fit = Fit::stretch;
      }
    }
    if (fills.empty()) return;
    for (const Report& outcome : decoder_.decode(fills, poll_)) {
      if (outcome.status != Status::clean) throw Error{outcome.error, outcome.reason};
    }
  }

  const Request& request_;
  SharedDecoder& decoder_;
  const Poll& poll_;
  std::vector<Packet> packets_;
  std::vector<Report*> queued_; ///< For each of the packets.
};

} // namespace

void check_request(const Request& request, const Limits& limits) {
  check_layout(request);
  if (request.random_crop) check_random_crop(*request.random_crop);
  Output output = request.output;
  output.crop.reset(); // Whether it lies in the picture depends on the image.
  output_size({.width = 1, .height = 1}, output, limits);
  check_size(request, output.size);
}

std::vector<Array> assemble(std::span<Image> images, const Request& request, SharedDecoder& decoder,
                            FileBuffers& files, const Poll& poll) {
  files.read(images, decoder.limits(), poll);
  read_frames(images, decoder.limits(), poll);
  return Assembler{request, decoder, poll}.run(images);
}

} // namespace mjpegcl::loader
