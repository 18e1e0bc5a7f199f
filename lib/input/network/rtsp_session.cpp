#include "input/network/rtsp_session.hpp"

#include "input/text.hpp"
#include "jpeg/markers.hpp"

#include <utility>

namespace mjpegcl::input {
namespace {

/// The dollar sign, the channel and the length (section 10.12).
constexpr int block_header_bytes = 4;

/// The URL that a control attribute stands for. A relative one is appended to the base, even after
/// a query: cameras expect that, and not what RFC 3986 would resolve it to.
///
/// The result goes only into request lines. The connection stays with the server that the user
/// named, whatever host the camera calls itself by.
std::string control_url(const std::string& base, std::string_view control) {
  if (control.empty() || control == "*") return base;
  if (lowercase(control).starts_with("rtsp://")) return std::string{control};
  if (control.starts_with('/')) control.remove_prefix(1);
  return base + (base.ends_with('/') ? "" : "/") + std::string{control};
}

/// Half of the timeout in "Session: 1234;timeout=30", which is 60 seconds unless it is stated
/// (section 12.37).
std::chrono::milliseconds keep_alive_interval(const Response& response) {
  const std::string session = lowercase(response.field("session"));
  const int stated = leading_number<std::uint16_t>(text_after(session, "timeout=")).value_or(0);
  return std::chrono::milliseconds{std::chrono::seconds{stated > 0 ? stated : 60}} / 2;
}

/// An older libcurl treats its own second request, the one with the login, as a redirect, and by
/// default allows no redirect to rtsp. This allows that request. libcurl still does not follow the
/// server's redirects.
void allow_login(Transfer& transfer) {
#if CURL_AT_LEAST_VERSION(7, 85, 0)
  transfer.set(CURLOPT_REDIR_PROTOCOLS_STR, "rtsp");
#else
  transfer.set(CURLOPT_REDIR_PROTOCOLS, long{CURLPROTO_RTSP});
#endif
}

} // namespace

RtspSession::RtspSession(const std::string& address, Deadline& deadline) : deadline_{deadline} {
  const std::string base_url = describe(Location{address});
  session_url_ = control_url(base_url, track_.session_control);
  set_up(control_url(base_url, track_.control));
  play();
}

RtspSession::~RtspSession() {
  try {
    tear_down();
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
    // A failure is harmless: the camera ends the session itself when its timeout has passed.
  }
}

/// Finds the track, and returns the URL that its controls are relative to (appendix C.1.1).
std::string RtspSession::describe(Location location) {
  while (true) {
    // Each location gets a new transfer, so that an earlier location's login is not sent to it.
    transfer_ = std::make_unique<Transfer>(location);
    transfer_->set(CURLOPT_PROXY, ""); // A proxy that the environment names is meant for http.
    allow_login(*transfer_);
    if (!ask(CURL_RTSPREQ_DESCRIBE, location.url()).is_redirect()) break;
    location.follow(transfer_->response().field("location"));
  }
  transfer_->check_response();
  const Response& response = transfer_->response();
  track_ = find_jpeg_track(jpeg::as_text(response.body), location.name());
  std::string_view base = response.field("content-base");
  if (base.empty()) base = response.field("content-location");
  return control_url(location.url(), base);
}

void RtspSession::set_up(const std::string& track_url) {
  constexpr int unsupported_transport = 461;
  transfer_->set(CURLOPT_RTSP_TRANSPORT, "RTP/AVP/TCP;unicast;interleaved=0-1");
  const Response& response = ask(CURL_RTSPREQ_SETUP, track_url);
  if (response.status != unsupported_transport) transfer_->check_response();

  const std::string transport = lowercase(response.field("transport"));
  const std::string_view channels = text_after(transport, "interleaved=");
  if (response.status == unsupported_transport ||
      (channels.empty() && transport.find("/tcp") == transport.npos)) {
    transfer_->fail(ErrorCode::unsupported, "the camera does not offer RTP over TCP, and UDP is "
                                            "never used; turn TCP on in the camera");
  }
  rtp_channel_ = leading_number<std::uint8_t>(channels).value_or(0);
  keep_alive_interval_ = keep_alive_interval(response);
  // The RTP packets come on this connection. If libcurl opened another, the reader would wait there
  // in vain.
  transfer_->pin_connection();
}

void RtspSession::play() {
  // libcurl 7 takes stray bytes between packets for an answer with no status line. With this
  // option it passes over them, and the sequence numbers tell what was lost.
  transfer_->set(CURLOPT_HTTP09_ALLOWED, 1L);
  start(CURL_RTSPREQ_PLAY, session_url_);
  kept_alive_at_ = Clock::now();
  if (!wait_for_answer_or_blocks()) transfer_->check_response();
}

std::optional<InterleavedPacket> RtspSession::receive() {
  while (wait_for_blocks()) {
    std::vector<std::uint8_t> block = std::move(transfer_->interleaved().front());
    transfer_->interleaved().pop_front();
    const std::uint64_t offset = std::exchange(offset_, offset_ + block.size());
    const int channel = block.at(1);
    if (channel != rtp_channel_ && channel != rtp_channel_ + 1) continue;
    block.erase(block.begin(), block.begin() + block_header_bytes);
    return InterleavedPacket{channel != rtp_channel_, std::move(block), offset};
  }
  return {};
}

std::optional<std::uint64_t> RtspSession::cut_packet_offset() const {
  // No more bytes than the two headers cannot hold any of a frame, and may be just a stray line
  // end.
  constexpr int rtp_header_bytes = 12;
  if (transfer_->withheld_bytes() <= block_header_bytes + rtp_header_bytes) return {};
  return offset_;
}

/// False if the camera has hung up.
bool RtspSession::wait_for_blocks() {
  while (transfer_->interleaved().empty()) {
    if (transfer_->response().result) {
      if (transfer_->response().is_hang_up()) return false;
      transfer_->check_result();
      start_next_request();
    }
    wait_for_answer_or_blocks();
  }
  return true;
}

/// libcurl reads only during a request, and can abandon a request only by closing the connection.
/// So the wait for a quiet camera happens between requests, where a keep-alive or TEARDOWN can
/// still be sent.
void RtspSession::start_next_request() {
  for (deadline_.resume(); Clock::now() - kept_alive_at_ < keep_alive_interval_;) {
    const bool has_input = transfer_->wait_for_input();
    deadline_.check();
    if (has_input) return start(CURL_RTSPREQ_RECEIVE, session_url_);
  }
  // Any request renews the session. Every camera knows this one, and its answer has no body.
  start(CURL_RTSPREQ_OPTIONS, session_url_);
  kept_alive_at_ = Clock::now();
}

/// True if interleaved blocks have come.
bool RtspSession::wait_for_answer_or_blocks() {
  transfer_->run(deadline_, [&] {
    transfer_->response().body.clear();
    return !transfer_->interleaved().empty();
  });
  return !transfer_->interleaved().empty();
}

/// Frees the camera's session at once, since many cameras allow only a few. It has a short deadline
/// of its own, so that it also works after an interruption or a timeout.
void RtspSession::tear_down() {
  Deadline brief{"", {.timeout = std::chrono::milliseconds{500}}};
  const auto discard = [&] {
    transfer_->response().body.clear();
    transfer_->interleaved().clear();
    return false;
  };
  transfer_->run(brief, discard);
  if (transfer_->response().result != CURLE_OK) return;
  start(CURL_RTSPREQ_TEARDOWN, session_url_);
  transfer_->run(brief, discard);
}

void RtspSession::start(long method, const std::string& url) {
  transfer_->set(CURLOPT_RTSP_REQUEST, method);
  transfer_->set(CURLOPT_RTSP_STREAM_URI, escape_blanks(url).c_str());
  transfer_->start();
}

/// Makes a request before the camera plays, and waits for the whole answer.
const Response& RtspSession::ask(long method, const std::string& url) {
  // This stops a camera from filling memory with an answer that never ends.
  constexpr std::size_t longest_body = 1 << 20;
  start(method, url);
  const Response& response = transfer_->response();
  transfer_->run(deadline_, [&] {
    transfer_->interleaved().clear();
    return response.body.size() > longest_body;
  });
  if (response.body.size() > longest_body)
    transfer_->fail(ErrorCode::limit_exceeded, "the camera's answer is longer than 1 MB");
  return response;
}

} // namespace mjpegcl::input
