// libcurl parses an HTTP response's head. This fuzzes the two parts that we interpret ourselves:
// the targets of redirects, and the header fields of a multipart body's parts. No socket is opened.
#include "input/network/location.hpp"
#include "input/time/part_clock.hpp"

#include <cstdlib>
#include <regex>
#include <utility>

namespace {

using namespace mjpegcl;

/// No chain of redirects leads to another host, or gets the login on another port.
void follow_redirects(std::span<const std::string_view> targets) {
  static const std::regex same_host{"^https?://camera(:[0-9]+)?/", std::regex::icase};
  static const std::regex same_port{"^https?://camera(:80|:443)?/", std::regex::icase};
  input::Location location{"http://user:secret@camera/video"};
  try {
    for (const std::string_view target : targets) {
      location.follow(target);
      const auto matches = [&](const std::regex& pattern) {
        return std::regex_search(location.url(), pattern, std::regex_constants::match_continuous);
      };
      if (!matches(same_host) || (location.login() && !matches(same_port))) std::abort();
    }
  } catch (const Error& error) {
    const auto is_control = [](unsigned char letter) { return letter < ' '; };
    if (std::ranges::any_of(std::string_view{error.what()}, is_control)) std::abort();
  }
}

/// Whatever the parts state, their timestamps never go back.
void stamp_parts(std::span<const std::string_view> headers) {
  input::PartClock clock{false};
  std::int64_t previous = 0;
  for (const std::string_view header : headers) {
    if (!input::is_part_header(header)) continue;
    const std::int64_t timestamp = clock.stamp(header);
    if (timestamp < std::exchange(previous, timestamp)) std::abort();
  }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::string_view separator = "\r\n\r\n";
  std::vector<std::string_view> texts;
  for (std::string_view rest{reinterpret_cast<const char*>(data), size}; !rest.empty();) {
    texts.push_back(rest.substr(0, rest.find(separator)));
    rest.remove_prefix(std::min(rest.size(), texts.back().size() + separator.size()));
  }
  follow_redirects(texts);
  stamp_parts(texts);
  return 0;
}
