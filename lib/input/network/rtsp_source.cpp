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
        // A loss renews nothing, or else junk in the shape of RTP could go on for ever.
        if (!packet->loss) deadline_.renew();
        return packet;
      }
      if (has_ended_) return {};
      const auto received = session_.receive();
      has_ended_ = !received || (received->is_rtcp && says_goodbye(received->bytes));
      if (has_ended_) depacketiser_.finish();
      if (received && !received->is_rtcp) depacketiser_.push(received->bytes, received->offset);
    }
  }

  void describe(StreamInfo& info) const override {
    info.container = "rtsp";
    info.is_live = true;
    info.time_base = Ratio{1, session_.track().clock_rate};
    info.frame_rate = session_.track().frame_rate;
  }

private:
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
