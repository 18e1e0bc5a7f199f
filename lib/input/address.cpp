#include "input/address.hpp"

namespace mjpegcl {

using input::NameKind;

NameKind input::kind_of(std::string_view input) {
  if (input == "-") return NameKind::standard_input;
  if (input.starts_with("http://") || input.starts_with("https://")) return NameKind::http;
  if (input.starts_with("/dev/video") || input.starts_with("/dev/v4l/")) return NameKind::webcam;
  return input.starts_with("rtsp://") ? NameKind::rtsp : NameKind::file;
}

std::string display_name(std::string_view input) {
  if (input == "-") return "standard input";
  // The password is hidden whatever the scheme is. A mistyped address is treated as a file name,
  // but still holds its password.
  constexpr std::string_view separator = "://";
  const std::size_t scheme_size = input.find(separator);
  if (scheme_size == input.npos) return std::string{input};
  const std::string scheme{input.substr(0, scheme_size + separator.size())};
  std::string_view rest = input.substr(scheme.size());

  // Cameras take passwords as user:password@, in the query, and as /password=... in the path.
  const std::size_t parameters = rest.find_first_of("?=#");
  const std::size_t user_end = rest.rfind('@');
  // The password may be on either side of the @, so only the scheme is shown.
  if (user_end != rest.npos && parameters < user_end) return scheme + "...";
  rest = rest.substr(0, parameters);
  if (user_end != rest.npos) rest.remove_prefix(user_end + 1);
  return scheme + std::string{rest} + (parameters == rest.npos ? "" : "...");
}

} // namespace mjpegcl
