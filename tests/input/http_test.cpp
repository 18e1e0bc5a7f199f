// Cameras and file servers that speak http.
#include "input/cameras.hpp"
#include "input/muxer.hpp"

#include <atomic>
#include <future>

namespace mjpegcl::test {
namespace {

using namespace std::chrono_literals;

const std::string ok = "HTTP/1.1 200 OK\r\n";
const std::string multipart_type = "Content-Type: multipart/x-mixed-replace; boundary=frame\r\n";
const std::string camera_head = ok + multipart_type + "\r\n";
const std::string login_wanted =
    "HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"camera\"\r\n\r\n";
const ReaderOptions impatient{.timeout = 200ms};

bool has_login(const std::string& request) {
  return find(request, "Authorization: Basic (\\S+)") == "YWRtaW46c2VjcmV0"; // admin:secret
}

std::string redirect_to(const std::string& target) {
  return "HTTP/1.1 302 Found\r\nLocation: " + target + "\r\n\r\n";
}

std::vector<std::string> frames_from(const Server& server, const ReaderOptions& options = {}) {
  Reader reader{server.address("http"), options};
  return contents(read_all(reader));
}

std::string partial_answer(const std::string& file, std::size_t from, std::size_t longest) {
  const std::string part = file.substr(from, longest);
  return "HTTP/1.1 206 Partial Content\r\nContent-Range: bytes " + std::to_string(from) + "-" +
         std::to_string(from + part.size() - 1) + "/" + std::to_string(file.size()) + "\r\n\r\n" +
         part;
}

std::size_t range_start(const std::string& request) {
  return std::stoul("0" + find(request, "Range: bytes=(\\d+)"));
}

using Http = InFolder;

TEST_F(Http, ACameraGivesEachFrameBeforeItSendsTheNext) {
  const auto frames = clip(3);
  std::array<std::promise<void>, 3> taken;
  const Server server{[&](Connection client) {
    if (!has_login(client.request())) return void(client.send(login_wanted));
    client.send(camera_head);
    for (std::size_t index = 0; index < frames.size(); ++index) {
      client.send(multipart({{frames[index]}}));
      taken.at(index).get_future().wait_for(20s);
    }
  }};
  Reader reader{server.address("http")};
  EXPECT_TRUE(reader.info().is_live);
  for (std::size_t index = 0; index < frames.size(); ++index) {
    EXPECT_EQ(text_of(reader.next().value_or(Packet{}).data), frames[index]);
    taken.at(index).set_value();
  }
  EXPECT_FALSE(reader.next());
}

TEST_F(Http, SloppyHeadsAreTakenBehindALogin) {
  const auto frames = clip(3);
  const std::string parts = multipart(frames);
  const std::vector<std::pair<const char*, std::string>> habits{
      {"no status line", parts},
      {"a status line after a blank line", "\r\n" + camera_head + parts},
      {"a status line after a field", multipart_type + ok + "\r\n" + parts},
      {"two status lines", ok + camera_head + parts},
      {"two heads", ok + "\r\n" + camera_head + parts},
      {"no blank line ahead of the boundary", ok + multipart_type + parts},
      {"no blank line ahead of the frame", ok + "Content-Type: image/jpeg\r\n" + join(frames)},
      {"a negative length", ok + multipart_type + "Content-Length: -1\r\n\r\n" + parts},
      {"a word for a length", ok + "Content-Length: endless\r\n\r\n" + parts},
      {"a length of zero", ok + "Content-Length: 0\r\n\r\n" + parts},
      {"the length of one part", ok + multipart_type + "Content-Length: 900\r\n\r\n" + parts},
      {"the largest length", ok + "Content-Length: 2147483647\r\n\r\n" + parts},
      {"a chunk that is cut off", ok + "Transfer-Encoding: chunked\r\n\r\nFFFFF\r\n" + parts},
  };
  for (const auto& habit : habits) {
    SCOPED_TRACE(habit.first);
    const Server server{[&](Connection client) {
      client.send(has_login(client.request()) ? habit.second : login_wanted);
    }};
    EXPECT_NO_THROW(EXPECT_TRUE(frames_from(server) == frames));
  }
}

TEST_F(Http, ASloppyHeadThatMattersIsNamed) {
  for (const auto& [answer, habit] :
       {std::pair{"\r\n" + login_wanted, "the status 401"},
        {"HTTP/1.0 401 Unauthorized\r\n" + login_wanted, "the status 401"},
        {ok + ok + "Transfer-Encoding: chunked\r\n\r\n1\r\n\xFF\r\n", "chunks"}}) {
    const Server server{answering(answer)};
    EXPECT_THAT(failure(server.address("http")), tells(ErrorCode::unsupported, habit));
  }
}

TEST_F(Http, AServerThatMishandlesRangesIsAskedWithoutOne) {
  const auto frames = clip(3);
  const std::string file = join(frames);
  const std::string whole_answer = ok + "\r\n" + file;
  for (const std::string& refusal :
       {"HTTP/1.1 416 Range Not Satisfiable\r\n\r\n"s, "HTTP/1.1 501 Not Implemented\r\n\r\n"s, ""s,
        partial_answer(file, frames[0].size(), file.size())}) {
    const Server server{[&](Connection client) {
      const bool has_range = !find(client.request(), "(Range):").empty();
      client.send(has_range ? refusal : whole_answer);
    }};
    EXPECT_TRUE(frames_from(server) == frames);
  }
}

TEST_F(Http, AMovieIsReadInRanges) {
  const auto frames = clip(20, {.width = 160, .height = 120, .content = Content::noise});
  const std::string file =
      read_file(mux("clip.mov", {.packets = frames, .width = 160, .height = 120}));
  for (const std::size_t longest : {file.size(), std::size_t{50'000}}) {
    const Server server{[&](Connection client) {
      client.send(partial_answer(file, range_start(client.request()), longest));
    }};
    EXPECT_TRUE(frames_from(server) == frames);
  }
}

TEST_F(Http, ARangeThatStartsElsewhereIsAnError) {
  const Server server{answering(partial_answer(join(clip(3)), 0, 1000))};
  EXPECT_THAT(failure(server.address("http")), tells(ErrorCode::io, "the part that it was asked"));
}

TEST_F(Http, APasswordMayHoldAnAtSign) {
  const Server server{[&](Connection client) {
    const bool is_known = find(client.request(), "Basic (\\S+)") == "YWRtaW46QHNlY3JldA==";
    client.send(is_known ? camera_head + jpeg() : login_wanted);
  }};
  std::string address = server.address("http");
  EXPECT_THAT(failure(address), tells(ErrorCode::login_refused, "refuses the login"));
  Reader reader{address.insert(address.find("secret"), "@")};
  EXPECT_EQ(read_all(reader).size(), 1);
}

TEST_F(Http, ARedirectWithinTheOriginKeepsTheLogin) {
  const Server server{[](Connection client) {
    const std::string request = client.request();
    if (!request.starts_with("GET /new%20place "))
      return void(client.send(redirect_to("new place")));
    client.send(has_login(request) ? camera_head + jpeg() : login_wanted);
  }};
  EXPECT_EQ(frames_from(server).size(), 1);
}

TEST_F(Http, ARedirectToAnotherPortIsFollowedWithoutTheLogin) {
  const Server other{[](Connection client) {
    client.send(has_login(client.request()) ? camera_head + jpeg() : login_wanted);
  }};
  const Server server{[&](Connection client) {
    const std::string redirect = redirect_to("http://127.0.0.1:" + other.port() + "/");
    client.send(has_login(client.request()) ? redirect : login_wanted);
  }};
  EXPECT_THAT(failure(server.address("http")), tells(ErrorCode::login_refused, "wants a login"));
}

TEST_F(Http, ARedirectToAnotherHostIsShownAndLeftAlone) {
  std::atomic<int> connections = 0;
  const Server other{[&](Connection client) {
    ++connections;
    answering(camera_head + jpeg())(client);
  }};
  const std::string target = "localhost:" + other.port() + "/there";
  const Server server{answering(redirect_to("http://admin:secret@" + target + "?key=secret"))};
  EXPECT_THAT(failure(server.address("http")), tells(ErrorCode::unsupported, "http://" + target));
  // The server takes connections in order, so it has seen any earlier one when this has ended.
  EXPECT_EQ(frames_from(other).size(), 1);
  EXPECT_EQ(connections, 1);
}

TEST_F(Http, EachFailureHasItsCode) {
  const std::vector<std::tuple<Server::Serve, ErrorCode, const char*>> failures{
      {lingering("HTTP/1.1 403 Forbidden\r\n\r\n"), ErrorCode::login_refused, "403"},
      {lingering("HTTP/1.1 404 Not Found\r\n\r\n"), ErrorCode::not_found, "404"},
      {answering("HTTP/1.1 503 Busy\r\n\r\n"), ErrorCode::io, "503"},
      {answering(redirect_to("/again")), ErrorCode::io, "more than 5 times"},
      {answering(""), ErrorCode::hung_up, "hung up"},
      {answering(ok + "Content-Length: 90000\r\n\r\n" + jpeg()), ErrorCode::hung_up, "hung up"},
  };
  for (const auto& [serve, code, cause] : failures) {
    const Server server{serve};
    EXPECT_THAT(failure(server.address("http")), tells(code, cause));
  }
}

TEST_F(Http, SilenceAndJunkTripTheTimeout) {
  const auto babbling = [](Connection client) {
    answering(camera_head + jpeg())(client);
    while (client.send("junk")) std::this_thread::sleep_for(5ms);
  };
  for (const Server::Serve& serve : {lingering(""), lingering(camera_head + jpeg()), {babbling}}) {
    const Server server{serve};
    EXPECT_THAT(failure(server.address("http"), impatient), tells(ErrorCode::timed_out, "200 ms"));
  }
}

TEST_F(Http, ProgressRenewsTheTimeout) {
  // Each answer takes longer than the timeout, in steps that are far shorter.
  constexpr int steps = 40;
  const std::string frame = jpeg();
  const std::string file_head = ok + "Content-Length: " + std::to_string(frame.size()) + "\r\n\r\n";
  const auto slowly = [&](const std::string& head, const std::string& body) {
    const Server server{[&](Connection client) {
      answering(head)(client);
      const std::size_t step = body.size() / steps;
      for (std::size_t at = 0; at < body.size(); at += step) {
        client.send(body.substr(at, step));
        std::this_thread::sleep_for(20ms);
      }
    }};
    return frames_from(server, {.timeout = 600ms}).size();
  };
  EXPECT_EQ(slowly(file_head, frame), 1);
  EXPECT_EQ(slowly(camera_head, multipart(clip(steps))), steps);
}

TEST_F(Http, AnEndlessTimeoutWaitsUntilItIsInterrupted) {
  const Server server{lingering("")};
  int questions = 0;
  Reader reader{server.address("http"),
                {.timeout = std::chrono::milliseconds::max(),
                 .interrupted = [&] { return ++questions > 4; }}};
  EXPECT_FALSE(reader.next());
  EXPECT_GT(questions, 4);
}

} // namespace
} // namespace mjpegcl::test
