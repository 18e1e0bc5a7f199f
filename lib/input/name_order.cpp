#include "input/name_order.hpp"

#include <algorithm>
#include <set>

namespace mjpegcl::input {
namespace {

constexpr std::string_view digits = "0123456789";
/// Numbers are padded to this many digits, so that they compare as text.
constexpr std::size_t number_width = 24;

std::string_view without_extension(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  const bool is_fraction = dot != name.npos && name.find_first_not_of(digits, dot + 1) == name.npos;
  return is_fraction ? name : name.substr(0, dot);
}

/// Removes a run of dot-separated numbers, such as 7, 7.25 or 2020.1.15, from the front of `text`,
/// and returns them.
std::vector<std::string_view> take_numbers(std::string_view& text) {
  std::vector<std::string_view> numbers;
  while (true) {
    numbers.push_back(text.substr(0, text.find_first_not_of(digits)));
    text.remove_prefix(numbers.back().size());
    if (text.size() < 2 || text[0] != '.' || digits.find(text[1]) == digits.npos) return numbers;
    text.remove_prefix(1);
  }
}

std::string padding_for(std::string_view number) {
  return std::string(number_width - std::min(number.size(), number_width), '0');
}

/// If `reads_fractions`, a run of exactly two numbers is sorted as a decimal fraction.
std::string sort_key(std::string_view text, bool reads_fractions) {
  std::string key;
  while (!text.empty()) {
    if (digits.find(text[0]) == digits.npos) {
      key += text[0];
      text.remove_prefix(1);
      continue;
    }
    const std::vector<std::string_view> numbers = take_numbers(text);
    if (reads_fractions && numbers.size() <= 2) {
      const std::string_view fraction = numbers.size() == 2 ? numbers[1] : "";
      key.append(padding_for(numbers[0])).append(numbers[0]).append(".");
      key.append(fraction).append(padding_for(fraction));
      continue;
    }
    for (const std::string_view number : numbers)
      key.append(padding_for(number)).append(number).append(".");
  }
  return key;
}

/// Returns the digits after the dot in the last pair of dot-separated numbers in `text`, or nothing
/// if it has no such pair.
std::string_view last_fraction(std::string_view text) {
  std::string_view fraction;
  for (std::size_t at = 0; (at = text.find_first_of(digits)) != text.npos;) {
    text.remove_prefix(at);
    const std::vector<std::string_view> numbers = take_numbers(text);
    if (numbers.size() == 2) fraction = numbers[1];
  }
  return fraction;
}

/// Whether the numbers after the dots are counters, and not fractions. A program writes fractions
/// either with a fixed number of digits, or with no trailing zero. The names cam2.9 and cam2.10 fit
/// neither, so they hold a counter.
bool has_counters(const std::vector<std::string>& names) {
  std::set<std::size_t> widths;
  bool ends_in_zero = false;
  for (const std::string& name : names) {
    const std::string_view fraction = last_fraction(without_extension(name));
    if (fraction.size() > 1 && fraction.front() == '0') return false;
    if (!fraction.empty()) widths.insert(fraction.size());
    ends_in_zero |= fraction.size() > 1 && fraction.back() == '0';
  }
  return ends_in_zero && widths.size() > 1;
}

} // namespace

void sort_names(std::vector<std::string>& names) {
  const bool reads_fractions = !has_counters(names);
  std::vector<std::pair<std::string, std::string>> keyed;
  keyed.reserve(names.size());
  for (const std::string& name : names)
    keyed.emplace_back(sort_key(without_extension(name), reads_fractions), name);
  std::ranges::sort(keyed);
  std::ranges::transform(keyed, names.begin(), [](auto& entry) { return std::move(entry.second); });
}

} // namespace mjpegcl::input
