// Rules of the network code that a Reader and a server on loopback cannot show.
#include "input/network/deadline.hpp"
#include "input/network/location.hpp"
#include "input/network/sdp.hpp"

#include <gmock/gmock.h>

#include <thread>

namespace mjpegcl::input {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Location, TheLoginGoesOnlyToItsOriginOrItsHttpsUpgrade) {
  const std::vector<std::tuple<std::string, std::string, bool>> redirects{
      {"http://me:pw@camera/a", "/b", true},
      {"http://me:pw@camera/a", "http://CAMERA:80/b", true},
      {"http://me:pw@camera/a", "https://camera/b", true},
      {"http://me:pw@camera:8080/a", "https://camera:8080/b", true},
      {"rtsp://me:pw@camera/a", "rtsp://camera:554/b", true},
      {"http://me:pw@camera/a", "http://camera:8080/b", false},
      {"http://me:pw@camera:8080/a", "https://camera/b", false},
      {"https://me:pw@camera/a", "//camera:8443/b", false},
      {"rtsp://me:pw@camera/a", "rtsp://me:pw@camera:8554/b", false},
  };
  for (const auto& [address, target, has_login] : redirects) {
    Location location{address};
    location.follow(target);
    EXPECT_EQ(location.login().has_value(), has_login) << address << " to " << target;
    EXPECT_THAT(location.url(), testing::AllOf(testing::EndsWith("/b"), Not(HasSubstr("@"))));
  }
}

TEST(Location, ARedirectToAnotherHostOrProtocolIsShown) {
  const std::vector<std::pair<std::string, std::string>> redirects{
      {"http://camera/b", "http://camera/b, and a redirect to another protocol"},
      {"rtsp://camera/b", "another protocol"},
      {"file:///b", "file:///b"},
      {"https://camera@other/b", "https://other/b, and a redirect to another host"},
      {"//other/b?password=pw", "https://other/b..., and"},
      {"https://other/\x1B[2J", "https://other/%1"},
      {"", "no valid address"},
  };
  for (const auto& redirect : redirects) {
    EXPECT_THAT([&] { Location{"https://me:pw@camera/a"}.follow(redirect.first); },
                ThrowsMessage<Error>(HasSubstr(redirect.second)));
  }
}

TEST(Sdp, OnlyASensibleRateIsAHint) {
  const auto rate = [](const std::string& session, const std::string& track) {
    return find_jpeg_track(session + "\nm=video 0 RTP/AVP 26\n" + track, "camera").frame_rate;
  };
  EXPECT_EQ(rate("a=framerate:30", "a=framerate: 12.5"), (Ratio{25, 2}));
  EXPECT_EQ(rate("a=x-framerate:30", ""), (Ratio{30, 1}));
  for (const std::string value : {"", "0", "-5", "nan", "1e99"})
    EXPECT_EQ(rate("", "a=framerate:" + value), std::nullopt) << value;
}

TEST(Deadline, CountsOnlyTheTimeSpentWaiting) {
  Deadline deadline{"camera", {.timeout = 100ms}};
  std::this_thread::sleep_for(110ms);
  deadline.resume();
  EXPECT_NO_THROW(deadline.check());
  std::this_thread::sleep_for(110ms);
  EXPECT_THROW(deadline.check(), Error);
}

} // namespace
} // namespace mjpegcl::input
