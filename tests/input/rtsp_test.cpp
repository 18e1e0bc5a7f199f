// The RTSP session: its requests, its description and its end.
#include "input/cameras.hpp"

namespace mjpegcl::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::StartsWith;

std::string three_frames(const Packing& packing = {}) {
  return RtpSender{}.stream(clip(3), packing);
}

/// Answers the requests of `method` with `status` and `fields`, and the rest as `camera` does.
Server::Serve except(const RtspCamera& camera, const std::string& method, const std::string& status,
                     const std::string& fields = "") {
  return [=](Connection client) {
    for (bool goes_on = true; goes_on;) {
      const std::string request = client.request();
      goes_on = request.starts_with(method) ? client.send(rtsp_answer(request, status, fields))
                                            : camera.answer(client, request);
    }
  };
}

/// The request lines that `camera` gets from a Reader that takes one frame, less the server's URL.
std::vector<std::string> requests_to(const RtspCamera& camera) {
  std::vector<std::string> lines;
  {
    const Server server{[&](Connection client) {
      for (std::string request; camera.answer(client, request = client.request());)
        lines.push_back(find(request, "(\\S+ )") + find(request, " (?:rtsp://[\\d.:]+)?(\\S+)"));
    }};
    EXPECT_TRUE(Reader{server.address("rtsp")}.next());
  }
  return lines;
}

TEST(Rtsp, ASessionIsSetUpPlayedAndTornDown) {
  EXPECT_THAT(requests_to({.stream = three_frames(), .hangs_up = false}),
              ElementsAre("DESCRIBE /video?key=secret", "SETUP /video?key=secret/video",
                          "PLAY /video?key=secret", "TEARDOWN /video?key=secret"));
}

TEST(Rtsp, HostsThatTheCameraNamesGoOnlyIntoRequestLines) {
  RtspCamera camera{.stream = three_frames(),
                    .describe_fields = "Content-Base: rtsp://localhost/base/\r\n",
                    .hangs_up = false};
  EXPECT_THAT(requests_to(camera), Contains("SETUP rtsp://localhost/base/video"));
  camera.sdp =
      "a=control:rtsp://localhost/all\nm=video 0 RTP/AVP 26\na=control:rtsp://localhost/a b";
  EXPECT_THAT(requests_to(camera),
              testing::IsSupersetOf({"SETUP rtsp://localhost/a%20b", "PLAY rtsp://localhost/all"}));
}

TEST(Rtsp, TheJpegTrackIsChosenAndDescribed) {
  const RtspCamera camera{.stream = three_frames({.payload_type = 98}),
                          .sdp = "v=0\r\nm=audio 0 RTP/AVP 0\r\na=control:sound\r\n"
                                 "m=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
                                 "a=framerate:50\r\na=control:h264\r\n"
                                 "m=video 0 RTP/AVP 97 98\r\na=rtpmap:98 jpeg/1000\r\n"
                                 "a=framerate:12.5\r\na=control:jpeg\r\n",
                          .hangs_up = false};
  EXPECT_THAT(requests_to(camera), Contains("SETUP /video?key=secret/jpeg"));
  const Server server{camera};
  const Reader reader{server.address("rtsp")};
  EXPECT_EQ(reader.info().container, "rtsp");
  EXPECT_TRUE(reader.info().is_live);
  EXPECT_EQ(reader.info().time_base, (Ratio{1, 1000}));
}

TEST(Rtsp, TheChannelsAreThoseThatTheCameraChooses) {
  RtspCamera camera{.setup_fields = "Session: 1\r\nTransport: RTP/AVP/TCP;interleaved=4-5\r\n"};
  for (const std::string& packet : RtpSender{}.pack(jpeg()))
    camera.stream += interleaved(4, packet.substr(4));
  EXPECT_EQ(play(camera).size(), 1);
}

TEST(Rtsp, BasicAndDigestLoginsGoWithEveryRequest) {
  const RtspCamera camera{.stream = three_frames()};
  for (const auto& scheme :
       {std::pair{"Basic realm=\"camera\"", "Basic (YWRtaW46c2VjcmV0)"},
        {R"(Digest realm="camera", nonce="1")", R"(Digest username="admin".*(response=))"}}) {
    const Server server{[&](Connection client) {
      const std::string challenge = "WWW-Authenticate: "s + scheme.first + "\r\n";
      for (std::string request; !(request = client.request()).empty();) {
        if (find(request, scheme.second).empty()) {
          client.send(rtsp_answer(request, "401 Unauthorized", challenge));
        } else if (!camera.answer(client, request)) {
          return;
        }
      }
    }};
    Reader reader{server.address("rtsp")};
    EXPECT_EQ(read_all(reader).size(), 3);
  }
}

TEST(Rtsp, ARedirectIsFollowedOnlyOnTheSameHost) {
  const Server other{RtspCamera{.stream = three_frames()}};
  const auto redirecting = [&](const std::string& host) {
    return except({}, "DESCRIBE", "302 Moved",
                  "Location: rtsp://" + host + ":" + other.port() + "/there?key=secret\r\n");
  };
  const Server near{redirecting("127.0.0.1")};
  Reader reader{near.address("rtsp")};
  EXPECT_EQ(read_all(reader).size(), 3);
  const Server far{redirecting("localhost")};
  EXPECT_THAT(failure(far.address("rtsp")), tells(ErrorCode::unsupported, "rtsp://localhost:"));
}

TEST(Rtsp, EachFailureHasItsCode) {
  const std::string challenge = "WWW-Authenticate: Basic realm=\"camera\"\r\n";
  const std::vector<std::tuple<Server::Serve, ErrorCode, const char*>> failures{
      {except({}, "DESCRIBE", "401 Unauthorized", challenge), ErrorCode::login_refused, "login"},
      {except({}, "DESCRIBE", "404 Not Found"), ErrorCode::not_found, "404"},
      {except({}, "SETUP", "461 Unsupported Transport"), ErrorCode::unsupported, "RTP over TCP"},
      {RtspCamera{.setup_fields = "Session: 1\r\nTransport: RTP/AVP;server_port=2-3\r\n"},
       ErrorCode::unsupported, "RTP over TCP"},
      {except({}, "PLAY", "453 Not Enough Bandwidth"), ErrorCode::io, "453"},
      {answering(""), ErrorCode::hung_up, "hung up"},
      {RtspCamera{.sdp = "m=video 0 RTP/AVP 96\r\na=rtpmap:96 H2\a65/90000\r\n"},
       ErrorCode::unsupported, "the video is H2?65"},
      {RtspCamera{.sdp = "m=audio 0 RTP/AVP 0\r\n"}, ErrorCode::unsupported, "no video"},
      {RtspCamera{.sdp = std::string(2 << 20, 'a')}, ErrorCode::limit_exceeded, "longer than"},
  };
  for (const auto& [serve, code, cause] : failures) {
    const Server server{serve};
    EXPECT_THAT(failure(server.address("rtsp")), tells(code, cause));
  }
}

TEST(Rtsp, SilenceAndJunkTripTheTimeout) {
  const RtspCamera camera{.stream = three_frames()};
  const auto babbling = [&](const std::string& junk) -> Server::Serve {
    return [&camera, junk](Connection client) {
      camera(client);
      while (client.send(junk)) std::this_thread::sleep_for(5ms);
    };
  };
  for (const Server::Serve& serve : {lingering(""),
                                     {RtspCamera{.stream = camera.stream, .hangs_up = false}},
                                     babbling(interleaved(0, random_bytes(100, 1))),
                                     babbling("junk")}) {
    const Server server{serve};
    EXPECT_THAT(failure(server.address("rtsp"), {.timeout = 200ms}),
                tells(ErrorCode::timed_out, "200 ms"));
  }
}

TEST(Rtsp, TheSessionIsKeptAliveWhilePacketsFlow) {
  const auto frames = clip(8);
  const std::string stream = RtpSender{}.stream(frames);
  const RtspCamera camera{
      .stream = RtpSender{}.stream(std::span{frames}.first(3)),
      .setup_fields = "Session: abc;timeout=1\r\nTransport: RTP/AVP/TCP;interleaved=0-1\r\n"};
  const Server server{[&](Connection client) {
    camera(client);
    // The rest comes only after a keep-alive, with the answer to that in its middle.
    const std::string request = client.request();
    EXPECT_THAT(request, testing::AllOf(StartsWith("OPTIONS"), testing::HasSubstr("Session: abc")));
    const std::size_t middle = RtpSender{}.stream(std::span{frames}.first(5)).size();
    client.send(stream.substr(camera.stream.size(), middle - camera.stream.size()) +
                rtsp_answer(request) + stream.substr(middle));
  }};
  Reader reader{server.address("rtsp")};
  const auto packets = read_all(reader);
  EXPECT_EQ(packets.size(), frames.size());
  for (const Packet& packet : packets) EXPECT_FALSE(packet.loss);
}

TEST(Rtsp, AGoodbyeEndsTheStream) {
  const std::string report = "\x80\xC9\0\1SSRC"s;
  const std::string goodbye = "\x81\xCB\0\1SSRC"s;
  const std::string stream =
      interleaved(1, report) + three_frames() + interleaved(1, report + goodbye);
  EXPECT_EQ(play({.stream = stream, .hangs_up = false}).size(), 3);
}

} // namespace
} // namespace mjpegcl::test
