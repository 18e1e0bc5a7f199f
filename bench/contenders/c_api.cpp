#include "contenders/c_api.hpp"

#include "contenders/pixels.hpp"

#include <mjpegcl/opencl.h>

#include <fmt/core.h>

#include <algorithm>

namespace mjpegcl::bench {
namespace {

using CFrame = std::unique_ptr<const mjpegcl_frame, decltype(&mjpegcl_frame_free)>;

/// True for MJPEGCL_OK. Throws for an error.
bool ok(mjpegcl_result result) {
  if (result < 0) throw std::runtime_error{mjpegcl_last_error()};
  return result == MJPEGCL_OK;
}

/// As far as the benchmark's outputs go. The enumerations of the two APIs have the same values.
mjpegcl_output to_c(const Output& output) {
  mjpegcl_output result{};
  result.struct_size = sizeof result;
  result.format = static_cast<mjpegcl_format>(output.format);
  result.memory = static_cast<mjpegcl_memory>(output.memory);
  result.width = output.size.width;
  result.height = output.size.height;
  result.sample_type = static_cast<mjpegcl_sample_type>(output.sample_type);
  std::ranges::copy(output.mean, result.mean);
  std::ranges::copy(output.deviation, result.deviation);
  return result;
}

class CApi final : public Contender {
public:
  CApi(const Clip& clip, const Options& options) : clip_{clip} {
    std::ranges::transform(clip[0].outputs, std::back_inserter(outputs_), to_c);
    mjpegcl_options chosen{};
    chosen.struct_size = sizeof chosen;
    chosen.memory = options.memory == Memory::host ? MJPEGCL_MEMORY_HOST : MJPEGCL_MEMORY_DEVICE;
    chosen.device = options.device.c_str();
    mjpegcl_decoder* decoder = nullptr;
    ok(mjpegcl_decoder_create(&chosen, &decoder));
    decoder_ = {decoder, mjpegcl_decoder_destroy};
    // This opens the device now. Otherwise a race for host memory would end before the GPU took
    // over.
    mjpegcl_device_info device{};
    device.struct_size = sizeof device;
    const mjpegcl_result found = mjpegcl_decoder_get_device(decoder, &device);
    if (found != MJPEGCL_ERROR_NO_DEVICE) ok(found);
  }

  void decode(std::size_t first, std::size_t count) override {
    pump(first, count, [](const mjpegcl_frame&) {});
  }

  std::string verify() override {
    const SpotCheck spot{clip_.packets.size(), 0};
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
    packet.outputs = outputs_.data();
    packet.output_count = outputs_.size();
    packet.release = [](void*) {}; // The clip outlives the decoder.
    for (packet.tag = first; packet.tag < first + count; ++packet.tag) {
      packet.data = clip_[packet.tag].data.data();
      packet.size = clip_[packet.tag].data.size();
      while (!ok(mjpegcl_decoder_send(decoder_.get(), &packet, 0))) receive();
    }
    while (receive()) continue;
  }

  void check(const mjpegcl_frame& frame) const {
    std::vector<CFrame> kept;
    Frame view{.index = frame.index, .further_outputs = std::vector<Frame>(frame.output_count - 1)};
    for (std::size_t number = 0; number < frame.output_count; ++number) {
      const mjpegcl_frame* output = nullptr;
      ok(mjpegcl_frame_output(&frame, number, &output));
      ok(mjpegcl_frame_download(kept.emplace_back(output, mjpegcl_frame_free).get(), &output));
      kept.emplace_back(output, mjpegcl_frame_free);
      view.output(number).plane_count = output->plane_count;
      std::ranges::transform(
          output->planes, view.output(number).planes.begin(), [](const auto& plane) {
            return Plane{plane.data, 0, plane.pitch, plane.row_bytes, plane.width, plane.height};
          });
    }
    require_exact(view, clip_[frame.tag], {});
  }

  const Clip& clip_;
  std::vector<mjpegcl_output> outputs_;
  std::shared_ptr<mjpegcl_decoder> decoder_;
  std::size_t through_libjpeg_ = 0;
};

} // namespace

Candidate c_api_candidate(const Clip& clip, const Options& options) {
  return {"mjpegcl", Side::ours,
          [&clip, options] { return std::make_unique<CApi>(clip, options); }};
}

} // namespace mjpegcl::bench
