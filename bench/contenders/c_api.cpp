#include "contenders/c_api.hpp"

#include "contenders/pixels.hpp"

#include <mjpegcl/opencl.h>

#include <fmt/core.h>

namespace mjpegcl::bench {
namespace {

using CFrame = std::unique_ptr<const mjpegcl_frame, decltype(&mjpegcl_frame_free)>;

/// True for MJPEGCL_OK. Throws for an error.
bool ok(mjpegcl_result result) {
  if (result < 0) throw std::runtime_error{mjpegcl_last_error()};
  return result == MJPEGCL_OK;
}

class CApi final : public Contender {
public:
  CApi(const Clip& clip, const Options& options) : clip_{clip} {
    mjpegcl_options chosen{};
    chosen.struct_size = sizeof chosen;
    chosen.memory = options.memory == Memory::host ? MJPEGCL_MEMORY_HOST : MJPEGCL_MEMORY_DEVICE;
    chosen.device = options.device.c_str();
    mjpegcl_decoder* decoder = nullptr;
    ok(mjpegcl_decoder_create(&chosen, &decoder));
    decoder_ = {decoder, mjpegcl_decoder_destroy};
  }

  void decode(std::size_t first, std::size_t count) override {
    pump(first, count, [](const mjpegcl_frame&) {});
  }

  std::string verify() override {
    const Spot spot{clip_.packets.size(), 0};
    pump(0, spot.run, [&](const mjpegcl_frame& frame) {
      if (spot.checks(frame.tag)) check(frame);
    });
    return through_libjpeg_ == 0
               ? "exact"
               : fmt::format("exact; {} frames took the libjpeg route", through_libjpeg_);
  }

  [[nodiscard]] Setup setup() const override { return {}; }

private:
  template <class Consume>
  void pump(std::size_t first, std::size_t count, const Consume& consume) {
    const auto receive = [&] {
      const mjpegcl_frame* received = nullptr;
      if (!ok(mjpegcl_decoder_receive(decoder_.get(), &received))) return false;
      const CFrame frame{received, mjpegcl_frame_free};
      if (frame->status == MJPEGCL_STATUS_FAILED) throw std::runtime_error{frame->reason};
      if (frame->route == MJPEGCL_ROUTE_LIBJPEG) ++through_libjpeg_;
      consume(*frame);
      return true;
    };
    mjpegcl_packet packet{};
    packet.struct_size = sizeof packet;
    packet.release = [](void*) {}; // The clip outlives the decoder.
    for (packet.tag = first; packet.tag < first + count; ++packet.tag) {
      packet.data = clip_[packet.tag].data.data();
      packet.size = clip_[packet.tag].data.size();
      while (!ok(mjpegcl_decoder_send(decoder_.get(), &packet, 0))) receive();
    }
    while (receive()) continue;
  }

  void check(const mjpegcl_frame& frame) const {
    const mjpegcl_frame* downloaded = nullptr;
    ok(mjpegcl_frame_download(&frame, &downloaded));
    const CFrame pixels{downloaded, mjpegcl_frame_free};
    const mjpegcl_plane& rgb = pixels->planes[0];
    const Frame view{.index = frame.index,
                     .plane_count = 1,
                     .planes = {{{rgb.data, 0, rgb.pitch, rgb.row_bytes, rgb.width, rgb.height}}}};
    require_exact(view, clip_[frame.tag], {});
  }

  const Clip& clip_;
  std::shared_ptr<mjpegcl_decoder> decoder_;
  std::size_t through_libjpeg_ = 0;
};

} // namespace

Candidate c_api_candidate(const Clip& clip, const Options& options) {
  return {"mjpegcl", Side::ours,
          [&clip, options] { return std::make_unique<CApi>(clip, options); }};
}

} // namespace mjpegcl::bench
