#include "input/cameras.hpp"

#include <regex>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace mjpegcl::test {
namespace {

constexpr int sof0 = 0xC0;
constexpr int sof1 = 0xC1;
constexpr int sos = 0xDA;
constexpr int dqt = 0xDB;
constexpr int dri = 0xDD;

std::string big_endian(std::uint64_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

int byte_at(const std::string& text, std::size_t at) {
  return static_cast<std::uint8_t>(text.at(at));
}

int u16_at(const std::string& text, std::size_t at) {
  return byte_at(text, at) << 8 | byte_at(text, at + 1);
}

/// The main JPEG header from the type on, and the restart marker header.
std::string image_header(const std::string& jpeg, const Packing& packing) {
  const std::string frame = join(segments_of(jpeg, sof0)) + join(segments_of(jpeg, sof1));
  const std::string restart = join(segments_of(jpeg, dri));
  const int type = (byte_at(frame, 11) == 0x22 ? 1 : 0) + (restart.empty() ? 0 : 64);
  const auto blocks = [&](std::size_t at) {
    return big_endian(packing.size_in_blocks.value_or((u16_at(frame, at) + 7) / 8), 1);
  };
  return big_endian(type, 1) + big_endian(packing.q, 1) + blocks(7) + blocks(5) +
         (restart.empty() ? "" : restart.substr(4) + "\xFF\xFF");
}

std::string table_header(const std::vector<std::string>& segments) {
  std::string tables;
  int precision = 0;
  for (int index = 0; const std::string& table : segments) {
    precision |= byte_at(table, 4) >> 4 << index++;
    tables += table.substr(5);
  }
  return big_endian(precision, 2) + big_endian(tables.size(), 2) + tables;
}

} // namespace

std::string Connection::request() const {
  std::string text;
  for (char byte = 0; !text.ends_with("\r\n\r\n"); text += byte) {
    if (read(socket_, &byte, 1) != 1) return {};
  }
  return text;
}

bool Connection::send(std::string_view bytes) const {
  return ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) >= 0;
}

Server::Server(const Serve& serve) : listener_{socket(AF_INET, SOCK_STREAM, 0)} {
  setenv("no_proxy", "*", 1);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, 4) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::runtime_error{"cannot listen on loopback"};
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::thread{[this, serve] {
    for (int socket = 0; (socket = accept(listener_, nullptr, nullptr)) >= 0; close(socket)) {
      const Connection client{socket};
      serve(client);
      // Closing with unread input would reset the connection, and drop what is on its way.
      shutdown(socket, SHUT_WR);
      while (!client.request().empty()) {
      }
    }
  }};
}

Server::~Server() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

std::string Server::address(const std::string& scheme) const {
  return scheme + "://admin:secret@127.0.0.1:" + port() + "/video?key=secret";
}

Server::Serve answering(const std::string& answer) {
  return [answer](Connection client) {
    if (!client.request().empty()) client.send(answer);
  };
}

Server::Serve lingering(const std::string& answer) {
  return [answer](Connection client) {
    while (!client.request().empty()) client.send(answer);
  };
}

std::string find(const std::string& text, const char* pattern) {
  std::smatch match;
  return std::regex_search(text, match, std::regex{pattern}) ? match.str(1) : "";
}

Error failure(const std::string& address, const ReaderOptions& options) try {
  Reader reader{address, options};
  return {ErrorCode::none, "it gave " + std::to_string(read_all(reader).size()) + " packets"};
} catch (const Error& error) {
  return error;
}

testing::Matcher<Error> tells(ErrorCode code, const std::string& cause) {
  using namespace testing;
  const auto message = [](const Error& error) { return std::string{error.what()}; };
  return AllOf(
      ResultOf(message, AllOf(HasSubstr("127.0.0.1"), HasSubstr(cause), Not(HasSubstr("secret")))),
      Property(&Error::code, code));
}

std::string multipart(std::span<const std::string> frames) {
  std::string body;
  for (const std::string& frame : frames) {
    body += "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: ";
    body += std::to_string(frame.size()) + "\r\n\r\n" + frame + "\r\n";
  }
  return body;
}

RtpPackets RtpSender::pack(const std::string& jpeg, const Packing& packing) {
  const std::string scan_header = segments_of(jpeg, sos).at(0);
  std::string scan = jpeg.substr(jpeg.find(scan_header) + scan_header.size());
  if (!packing.sends_eoi) scan.resize(scan.size() - 2);
  const std::string tables =
      table_header(packing.sends_tables ? segments_of(jpeg, dqt) : std::vector<std::string>{});

  RtpPackets packets;
  for (std::size_t offset = 0; offset < scan.size();) {
    const std::size_t index = packets.size();
    const bool has_extension = index < packing.extensions.size();
    const std::string fragment =
        scan.substr(offset, index + 1 < packing.extensions.size() ? 0 : packing.fragment_bytes);
    const bool is_marked = packing.sets_marker && offset + fragment.size() == scan.size();
    const int flags =
        0x80 | (packing.padding != 0 ? 0x20 : 0) | (has_extension ? 0x10 : 0) | packing.csrcs;
    const std::string packet =
        join({{big_endian(flags, 1), big_endian((is_marked ? 0x80 : 0) | packing.payload_type, 1),
               big_endian(sequence_number++, 2), big_endian(timestamp, 4), big_endian(ssrc, 4),
               std::string(4 * packing.csrcs, 'C'), has_extension ? packing.extensions[index] : "",
               big_endian(packing.type_specific, 1), big_endian(offset, 3),
               image_header(jpeg, packing), offset == 0 && packing.q >= 128 ? tables : "", fragment,
               std::string(packing.padding, static_cast<char>(packing.padding))}});
    packets.push_back(interleaved(0, packet));
    offset += fragment.size();
  }
  timestamp += frame_interval;
  return packets;
}

std::string RtpSender::stream(std::span<const std::string> frames, const Packing& packing) {
  std::string bytes;
  for (const std::string& frame : frames) bytes += join(pack(frame, packing));
  return bytes;
}

std::string interleaved(int channel, const std::string& packet) {
  return "$" + big_endian(channel, 1) + big_endian(packet.size(), 2) + packet;
}

std::string header_extension(int profile, const std::string& data) {
  const std::size_t words = (data.size() + 3) / 4;
  return big_endian(profile, 2) + big_endian(words, 2) +
         std::string(4 * words - data.size(), '\xFF') + data;
}

std::vector<std::string> segments_of(const std::string& jpeg, int code) {
  std::vector<std::string> found;
  for (std::size_t at = 2;; at += 2 + u16_at(jpeg, at + 2)) {
    if (byte_at(jpeg, at + 1) == code) found.push_back(jpeg.substr(at, 2 + u16_at(jpeg, at + 2)));
    if (byte_at(jpeg, at + 1) == sos) return found;
  }
}

std::string rtsp_answer(const std::string& request, const std::string& status,
                        const std::string& fields, const std::string& body) {
  return "RTSP/1.0 " + status + "\r\nCSeq: " + find(request, "CSeq: (\\d+)") + "\r\n" + fields +
         "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

bool RtspCamera::answer(Connection client, const std::string& request) const {
  if (request.empty()) return false;
  if (request.starts_with("DESCRIBE"))
    return client.send(rtsp_answer(request, "200 OK", describe_fields, sdp));
  if (request.starts_with("SETUP"))
    return client.send(rtsp_answer(request, "200 OK", setup_fields));
  if (request.starts_with("PLAY")) return client.send(rtsp_answer(request) + stream) && !hangs_up;
  return client.send(rtsp_answer(request));
}

void RtspCamera::operator()(Connection client) const {
  while (answer(client, client.request())) {
  }
}

std::vector<Packet> play(const RtspCamera& camera, const ReaderOptions& options) {
  const Server server{camera};
  Reader reader{server.address("rtsp"), options};
  return read_all(reader);
}

} // namespace mjpegcl::test
