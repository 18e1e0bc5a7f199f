#include "input/network/depacketiser.hpp"
#include "input/network/rtsp_session.hpp"
#include "input/source.hpp"

namespace mjpegcl::input {
namespace {

class RtspSource final : public Source {
public:
  RtspSource(const std::string& address, const ReaderOptions& options)
      : deadline_{display_name(address), options}, session_{address, deadline_},
        depacketiser_{session_.track(), options} {}

  std::optional<Packet> next() override {
    while (true) {
      if (auto packet = depacketiser_.next()) {
        // A loss does not restart the timeout. Otherwise, junk that looks like RTP could go on for
        // ever.
        if (!packet->loss) deadline_.renew();
        return packet;
      }
      if (has_ended_) return {};
      receive();
    }
  }

  void describe(StreamInfo& info) const override {
    info.container = "rtsp";
    info.is_live = true;
    info.time_base = Ratio{1, session_.track().clock_rate};
    info.frame_rate = session_.track().frame_rate;
  }

private:
  void receive() {
    const auto packet = session_.receive();
    if (!packet) {
      depacketiser_.finish(session_.cut_packet_offset());
      has_ended_ = true;
    } else if (!packet->is_rtcp) {
      depacketiser_.push(packet->bytes, packet->offset);
    } else if (has_rtcp_bye(packet->bytes)) {
      depacketiser_.finish();
      has_ended_ = true;
    }
  }

  Deadline deadline_;
  RtspSession session_;
  Depacketiser depacketiser_;
  bool has_ended_ = false;
};

} // namespace

std::unique_ptr<Source> open_rtsp(const std::string& address, const ReaderOptions& options) {
  return std::make_unique<RtspSource>(address, options);
}

} // namespace mjpegcl::input
