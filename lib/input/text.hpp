// Helpers for the text that servers send: header fields and session descriptions.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace mjpegcl::input {

/// Removes the text up to the first `separator`, or all if there is none, from `rest`. Returns that
/// text without the white space around it.
std::string_view take_until(std::string_view& rest, char separator);

/// The text that follows the first `key`, if there is one. "bytes 0-9/10" and "/" give "10".
std::string_view text_after(std::string_view text, std::string_view key);

std::string lowercase(std::string_view text);

/// Makes a server's text safe for a message: shortens it, and replaces any character that could
/// control a terminal.
std::string printable(std::string_view text);

/// The number that `text` begins with. Unset if there is none, or if it does not fit the type.
template <typename Number>
std::optional<Number> leading_number(std::string_view text) {
  Number number{};
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{}) return {};
  return number;
}

} // namespace mjpegcl::input
