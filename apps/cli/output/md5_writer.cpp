#include "ordered_pool.hpp"
#include "output/writer.hpp"

#include <fmt/core.h>
#include <md5.h>

#include <utility>

namespace mjpegcl::cli {
namespace {

std::string checksum_line(const Frame& frame, std::uint64_t slot) {
  MD5_CTX context;
  MD5Init(&context);
  std::size_t size = 0;
  for (const Bytes part : picture_parts(frame)) {
    MD5Update(&context, part.data(), part.size());
    size += part.size();
  }
  std::array<char, MD5_DIGEST_STRING_LENGTH> digest{};
  return fmt::format("0, {0:10}, {0:10}, {1:8}, {2:8}, {3}\n", slot, 1, size,
                     MD5End(&context, digest.data()));
}

/// FFmpeg's framemd5, version 2.
class Md5Writer final : public Writer {
public:
  explicit Md5Writer(const Target& target)
      : target_{target}, file_{target.path, target.policy}, pool_{target.threads} {}

  void write(Frame frame, const Origin& origin) override {
    if (!std::exchange(has_header_, true)) file_.write(header(frame, origin));
    pool_.submit([this, frame = std::move(frame), slot = origin.slot] {
      return [this, line = checksum_line(frame, slot)] { file_.write(line); };
    });
  }

  void release_frames() override { pool_.drain(); }

  void finish(std::uint64_t) override {
    pool_.drain();
    file_.close();
  }

private:
  [[nodiscard]] std::string header(const Frame& frame, const Origin& origin) const {
    const Ratio aspect = origin.presentation.pixel_aspect.value_or(Ratio{0, 1});
    return fmt::format("#format: frame checksums\n"
                       "#version: 2\n"
                       "#hash: MD5\n"
                       "#tb 0: {}/{}\n"
                       "#media_type 0: video\n"
                       "#codec_id 0: rawvideo\n"
                       "#dimensions 0: {}x{}\n"
                       "#sar 0: {}/{}\n"
                       "#stream#, dts,        pts, duration,     size, hash\n",
                       target_.frame_rate.second, target_.frame_rate.first, frame.width,
                       frame.height, aspect.numerator, aspect.denominator);
  }

  const Target& target_;
  OutputFile file_;
  bool has_header_ = false;
  OrderedPool pool_;
};

} // namespace

std::unique_ptr<Writer> make_md5_writer(const Target& target) {
  return std::make_unique<Md5Writer>(target);
}

} // namespace mjpegcl::cli
