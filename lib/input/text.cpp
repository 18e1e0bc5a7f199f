#include "input/text.hpp"

#include <algorithm>

namespace mjpegcl::input {

std::string_view take_until(std::string_view& rest, char separator) {
  constexpr std::string_view white_space = " \t\r\n";
  std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  taken.remove_prefix(std::min(taken.find_first_not_of(white_space), taken.size()));
  return taken.substr(0, taken.find_last_not_of(white_space) + 1);
}

std::string_view text_after(std::string_view text, std::string_view key) {
  const std::size_t found = text.find(key);
  return found == text.npos ? std::string_view{} : text.substr(found + key.size());
}

std::string lowercase(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 200;
  std::string shown{text.substr(0, longest)};
  std::ranges::replace_if(
      shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return text.size() > longest ? shown + "..." : shown;
}

} // namespace mjpegcl::input
