// Cameras, played by servers that the tests start on loopback.
#include "input/muxer.hpp"

#include <atomic>
#include <future>
#include <regex>
#include <thread>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace mjpegcl::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Connection {
public:
  explicit Connection(int socket) : socket_{socket} {}

  /// Empty once the client has hung up.
  [[nodiscard]] std::string request() const {
    std::string text;
    for (char byte = 0; !text.ends_with("\r\n\r\n"); text += byte) {
      if (read(socket_, &byte, 1) != 1) return {};
    }
    return text;
  }

  void send(std::string_view bytes) const {
    ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

private:
  int socket_;
};

class Server {
public:
  explicit Server(const std::function<void(Connection)>& serve) {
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
      for (int client = 0; (client = accept(listener_, nullptr, nullptr)) >= 0; close(client))
        serve(Connection{client});
    }};
  }

  ~Server() {
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    close(listener_);
  }

  [[nodiscard]] std::string address(const std::string& scheme) const {
    return scheme + "://admin:secret@127.0.0.1:" + std::to_string(port_) + "/video?key=secret";
  }

private:
  int listener_ = socket(AF_INET, SOCK_STREAM, 0);
  int port_ = 0;
  std::thread thread_;
};

std::string find(const std::string& text, const char* pattern) {
  std::smatch match;
  return std::regex_search(text, match, std::regex{pattern}) ? match.str(1) : "";
}

auto answering(const std::string& answer) {
  return [answer](Connection client) {
    while (!client.request().empty()) client.send(answer);
  };
}

auto tells(const char* cause) {
  return AllOf(HasSubstr("127.0.0.1"), HasSubstr(cause), Not(HasSubstr("secret")));
}

using Network = InFolder;

TEST_F(Network, AnHttpCameraGivesEachFrameBeforeItSendsTheNext) {
  const auto frames = clip(3);
  std::array<std::promise<void>, 3> taken;
  const Server server{[&](Connection client) {
    if (find(client.request(), "Authorization: Basic (\\S+)") != "YWRtaW46c2VjcmV0") {
      return client.send(
          "HTTP/1.1 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"camera\"\r\n\r\n");
    }
    client.send("HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=b\r\n\r\n");
    for (std::size_t index = 0; index < frames.size(); ++index) {
      client.send("\r\n--b\r\nContent-Type: image/jpeg\r\n\r\n" + frames[index]);
      taken.at(index).get_future().wait_for(std::chrono::seconds{20});
    }
  }};
  Reader reader{server.address("http")};
  EXPECT_TRUE(reader.info().is_live);
  for (std::size_t index = 0; index < frames.size(); ++index) {
    EXPECT_EQ(text_of(reader.next().value().data), frames[index]);
    taken.at(index).set_value();
  }
  EXPECT_FALSE(reader.next());
}

TEST_F(Network, AMovieIsReadInRanges) {
  const auto frames = clip(20, {.width = 160, .height = 120, .content = Content::noise});
  const std::string file =
      read_file(mux("clip.mov", {.packets = frames, .width = 160, .height = 120}));
  for (const std::size_t longest_answer : {file.size(), std::size_t{50'000}}) {
    const Server server{[&](Connection client) {
      const std::size_t from = std::stoul("0" + find(client.request(), "Range: bytes=(\\d+)"));
      const std::string part = file.substr(from, longest_answer);
      client.send("HTTP/1.1 206 Partial Content\r\nContent-Range: bytes " + std::to_string(from) +
                  "-" + std::to_string(from + part.size() - 1) + "/" + std::to_string(file.size()) +
                  "\r\n\r\n" + part);
    }};
    Reader reader{server.address("http")};
    EXPECT_TRUE(contents(read_all(reader)) == frames);
  }
}

TEST_F(Network, APasswordMayHoldAnAtSign) {
  const Server server{[&](Connection client) {
    const bool is_known = find(client.request(), "Basic (\\S+)") == "YWRtaW46QHNlY3JldA==";
    client.send(is_known ? "HTTP/1.0 200 OK\r\n\r\n" + jpeg()
                         : "HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic\r\n\r\n");
  }};
  std::string address = server.address("http");
  EXPECT_THAT(refusal({address}), tells("401"));
  Reader reader{address.insert(address.find("secret"), "@")};
  EXPECT_EQ(read_all(reader).size(), 1);
}

TEST_F(Network, ARedirectIsRefusedAndItsAddressLeftAlone) {
  std::atomic<int> connections = 0;
  const Server other{[&](Connection) { ++connections; }};
  for (const auto& [scheme, version] : {std::pair{"http", "HTTP/1.1"}, {"rtsp", "RTSP/1.0"}}) {
    const std::string answer =
        version + " 302 Found\r\nCSeq: 1\r\nLocation: "s + other.address(scheme) + "\r\n\r\n";
    const Server redirecting{answering(answer)};
    EXPECT_THAT(refusal({redirecting.address(scheme)}), tells("redirect"));
  }
  // The server takes connections in order, so it has seen any earlier one when this has ended.
  EXPECT_THAT(refusal({other.address("http")}), Not(HasSubstr("redirect")));
  EXPECT_EQ(connections, 1);
}

TEST_F(Network, FailuresAreToldWithoutThePassword) {
  const ReaderOptions impatient{.timeout = std::chrono::milliseconds{200}};
  const Server silent{answering("")};
  EXPECT_THAT(refusal({silent.address("http")}, impatient), tells("timed out"));
  EXPECT_THAT(refusal({silent.address("rtsp")}, impatient), tells("timed out"));
  const Server stalling{answering("HTTP/1.0 200 OK\r\n\r\n" + jpeg())};
  EXPECT_THAT(refusal({stalling.address("http")}, impatient), tells("timed out"));
  const Server forbidding{answering("HTTP/1.0 403 Forbidden\r\n\r\n")};
  EXPECT_THAT(refusal({forbidding.address("http")}), tells("403"));
}

/// One frame of 64x48 in 4:2:2 at quality 85, as RFC 2435 packs it and RFC 2326 interleaves it.
std::string rtp_packet(const std::string& scan, char number) {
  const std::string rtp =
      "\x80\x9A\0"s + number + "\0\0"s + static_cast<char>(number * 14) + "\0SSRC"s;
  const std::string packet = rtp + "\0\0\0\0\0\x55\x08\x06"s + scan;
  return "$\0"s + static_cast<char>(packet.size() >> 8U) + static_cast<char>(packet.size()) +
         packet;
}

/// From a camera with one track of RTP/JPEG.
std::string rtsp_answer(const std::string& request, const char* status = "200 OK") {
  const std::string body =
      request.starts_with("DESCRIBE") ? "v=0\r\nm=video 0 RTP/AVP 26\r\na=control:1\r\n" : "";
  return join({{"RTSP/1.0 ", status, "\r\nCSeq: ", find(request, "CSeq: (\\d+)"),
                "\r\nSession: 1\r\nTransport: RTP/AVP/TCP;interleaved=0-1\r\n",
                "Content-Length: " + std::to_string(body.size()), "\r\n\r\n", body}});
}

TEST_F(Network, AnRtspCameraIsNeverAskedForUdp) {
  std::atomic<int> setups = 0;
  const Server server{[&](Connection client) {
    for (std::string request; !(request = client.request()).empty();) {
      const bool is_setup = request.starts_with("SETUP");
      setups += is_setup ? 1 : 0;
      client.send(rtsp_answer(request, is_setup ? "461 Unsupported Transport" : "200 OK"));
    }
  }};
  EXPECT_THAT(refusal({server.address("rtsp")}), tells("RTP over TCP"));
  EXPECT_EQ(setups, 1);
}

TEST_F(Network, AnRtspCameraGivesItsFrames) {
  std::vector<std::string> scans;
  for (const std::string& frame : clip(3))
    scans.push_back(frame.substr(frame.find("\xFF\xDA") + 14));
  const Server server{[&](Connection client) {
    for (std::string request; !(request = client.request()).empty();) {
      client.send(rtsp_answer(request));
      for (char index = 0; request.starts_with("PLAY") && index < 3; ++index)
        client.send(rtp_packet(scans[index].substr(0, scans[index].size() - 2), index));
    }
  }};
  Reader reader{server.address("rtsp")};
  EXPECT_EQ(reader.info().container, "rtsp");
  for (const std::string& scan : scans) {
    const Packet packet = reader.next().value();
    EXPECT_THAT(text_of(packet.data), testing::EndsWith(scan));
    EXPECT_EQ(probe(packet.data).width, 64);
  }
}

} // namespace
} // namespace mjpegcl::test
