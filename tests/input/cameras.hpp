// Mock cameras, played by servers that the tests start on loopback.
#pragma once

#include "input/files.hpp"

#include <thread>

namespace mjpegcl::test {

class Connection {
public:
  explicit Connection(int socket) : socket_{socket} {}

  /// Waits for the head of a request. Empty once the client has hung up.
  [[nodiscard]] std::string request() const;
  /// False once the client has hung up.
  bool send(std::string_view bytes) const;

private:
  int socket_;
};

/// Serves one connection after another on a thread of its own, and hangs up when `serve` returns.
/// Its destructor waits for that thread, so what `serve` has written can be read afterwards.
class Server {
public:
  using Serve = std::function<void(Connection)>;

  explicit Server(const Serve& serve);
  ~Server();

  /// Holds the word "secret" as the password of the user "admin", and in its query.
  [[nodiscard]] std::string address(const std::string& scheme) const;
  [[nodiscard]] std::string port() const { return std::to_string(port_); }

private:
  int listener_;
  int port_ = 0;
  std::thread thread_;
};

/// Sends `answer` to one request, and hangs up.
Server::Serve answering(const std::string& answer);
/// Sends `answer` to every request, and leaves it to the client to hang up.
Server::Serve lingering(const std::string& answer);

/// The first group of `pattern` in `text`, or nothing.
std::string find(const std::string& text, const char* pattern);

/// The Error that reading all of `address` throws. Its code is `none` if nothing is thrown.
Error failure(const std::string& address, const ReaderOptions& options = {});
/// An Error with this code, whose message names the server and `cause` but shows no secret.
testing::Matcher<Error> tells(ErrorCode code, const std::string& cause);

/// The body of a multipart answer, with the boundary "frame".
std::string multipart(std::span<const std::string> frames);

/// How a sender packs a JPEG (RFC 2435). The type and the restart interval follow from the JPEG.
struct Packing {
  int q = 255;
  bool sends_tables = true; ///< Where Q is 128 or more.
  int type_specific = 0;
  std::optional<int> size_in_blocks{}; ///< For both sides, in place of the low bytes of the truth.
  std::size_t fragment_bytes = 200;
  bool sends_eoi = false;
  bool sets_marker = true;
  int payload_type = 26;
  int csrcs = 0;
  int padding = 0;
  /// The header extensions of the first packets. All but the last of those carry none of the scan.
  std::vector<std::string> extensions{};
};

/// RTP packets, each wrapped for an RTSP connection.
using RtpPackets = std::vector<std::string>;

/// Its sequence numbers and timestamps begin just short of where they wrap.
struct RtpSender {
  std::uint16_t sequence_number = 0xFFF8;
  std::uint32_t timestamp = 0xFFFFE000;
  std::uint32_t ssrc = 7;
  std::uint32_t frame_interval = 3600;

  /// Packs one JPEG, and moves on by the frame interval.
  RtpPackets pack(const std::string& jpeg, const Packing& packing = {});
  /// The packets of all the frames, joined.
  std::string stream(std::span<const std::string> frames, const Packing& packing = {});
};

/// Wraps `packet` as RFC 2326, section 10.12, says.
std::string interleaved(int channel, const std::string& packet);
/// An RTP header extension, with JPEG's fill bytes ahead of `data` to make whole words.
std::string header_extension(int profile, const std::string& data);
/// The segments with this marker code ahead of a JPEG's scan, each with its marker and length.
std::vector<std::string> segments_of(const std::string& jpeg, int code);

std::string rtsp_answer(const std::string& request, const std::string& status = "200 OK",
                        const std::string& fields = "", const std::string& body = "");

/// Serves a session. A test that needs another answer to some request calls answer() for the rest.
struct RtspCamera {
  std::string stream{}; ///< Sent after the answer to PLAY.
  std::string sdp = "v=0\r\nm=video 0 RTP/AVP 26\r\na=control:video\r\n";
  std::string describe_fields{};
  std::string setup_fields = "Session: 1\r\nTransport: RTP/AVP/TCP;interleaved=0-1\r\n";
  bool hangs_up = true; ///< After the stream. Otherwise it goes on answering.

  /// False if it is time to hang up.
  [[nodiscard]] bool answer(Connection client, const std::string& request) const;
  void operator()(Connection client) const;
};

/// All that a Reader gets from `camera`.
std::vector<Packet> play(const RtspCamera& camera, const ReaderOptions& options = {});

} // namespace mjpegcl::test
