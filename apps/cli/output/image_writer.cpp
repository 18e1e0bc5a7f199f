#include "ordered_pool.hpp"
#include "output/png.hpp"
#include "output/writer.hpp"

#include <mjpegcl/probe.hpp>

#include <fmt/core.h>

#include <charconv>
#include <utility>

namespace mjpegcl::cli {
namespace {

/// The bytes of one image file.
struct Image {
  /// Owns the bytes that `parts` point to, other than the frame's.
  std::shared_ptr<const void> made;
  std::vector<Bytes> parts;
};

Image encode_ppm(const Frame& frame) {
  const auto header = std::make_shared<std::string>(fmt::format(
      "P{}\n{} {}\n255\n", frame.format == PixelFormat::gray ? 5 : 6, frame.width, frame.height));
  Image image{header, picture_parts(frame)};
  image.parts.insert(image.parts.begin(), as_bytes(*header));
  return image;
}

Image image_of(std::vector<std::uint8_t> file) {
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>(std::move(file));
  return {bytes, {*bytes}};
}

/// A file name with at most one %d or %05d in it, and %% for a percent sign. It is parsed here, and
/// never used as a format string.
struct NamePattern {
  std::string before;
  std::string after;
  bool has_number = false;
  int digits = 1;

  static NamePattern parse(std::string_view name) {
    NamePattern pattern;
    std::string* text = &pattern.before;
    for (std::size_t at = 0; at < name.size(); ++at) {
      const std::size_t end = name.find_first_not_of("0123456789", at + 1);
      constexpr std::size_t longest_field = 3; // %010d
      if (name[at] != '%' || end == name.npos || name[end] != 'd' || end - at - 1 > longest_field) {
        *text += name[at];
        if (name.substr(at).starts_with("%%")) ++at;
        continue;
      }
      if (std::exchange(pattern.has_number, true))
        throw std::runtime_error{std::string{name} + ": has more than one %d; %% is a plain %"};
      std::from_chars(&name[at + 1], &name[end], pattern.digits);
      text = &pattern.after;
      at = end;
    }
    return pattern;
  }

  [[nodiscard]] std::string name(std::uint64_t number) const {
    return fmt::format("{}{:0{}}{}", before, number, std::max(digits, 1), after);
  }
};

/// Images, each in a file of its own or one after another in a single output.
class ImageWriter final : public Writer {
public:
  explicit ImageWriter(const Target& target)
      : target_{target}, pattern_{NamePattern::parse(target.path)}, pool_{target.threads} {
    if (!pattern_.has_number) single_.emplace(pattern_.before, target.policy);
  }

  void write(Frame frame, const Origin& origin) override {
    if (pattern_.has_number) return write_file(std::move(frame), origin);
    // Viewers see only the first image of a PNG or JPEG file, whereas the others may hold many.
    const bool is_png = target_.format == OutputFormat::png;
    if (std::exchange(has_image_, true) && (is_png || target_.format == OutputFormat::jpeg) &&
        target_.path != "-") {
      throw std::runtime_error{fmt::format("{}: {} holds one picture and has it; name a pattern "
                                           "(-o frame%05d.{}), or say --limit 1",
                                           origin.describe(), target_.path,
                                           is_png ? "png" : "jpg")};
    }
    pool_.submit([this, frame = std::move(frame), original = origin.original] {
      return [this, frame, image = encode(frame, original)] { single_->write(image.parts); };
    });
  }

  void release_frames() override { pool_.drain(); }

  void finish(std::uint64_t) override {
    pool_.drain();
    if (single_) single_->close();
  }

private:
  [[nodiscard]] Image encode(const Frame& frame, const Packet& original) const {
    if (target_.format == OutputFormat::png) return image_of(encode_png(frame));
    return target_.format == OutputFormat::ppm
               ? encode_ppm(frame)
               : image_of(standalone_jpeg(original, target_.limits));
  }

  void write_file(Frame frame, const Origin& origin) {
    // The OutputFile is constructed here and not in the pool, so that an existing file stops the
    // run before any later file is written.
    auto file = std::make_shared<OutputFile>(pattern_.name(origin.number), target_.policy);
    pool_.submit([this, frame = std::move(frame), original = origin.original, file] {
      file->write(encode(frame, original).parts);
      file->close();
      return [] {};
    });
  }

  const Target& target_;
  NamePattern pattern_;
  std::optional<OutputFile> single_;
  bool has_image_ = false;
  OrderedPool pool_;
};

} // namespace

std::unique_ptr<Writer> make_image_writer(const Target& target) {
  return std::make_unique<ImageWriter>(target);
}

} // namespace mjpegcl::cli
