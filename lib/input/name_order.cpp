#include "input/name_order.hpp"

#include <algorithm>
#include <tuple>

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

/// Takes numbers with a dot between each two, such as 7, 7.25 or 2020.1.15, off the front of
/// `text`.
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

/// Exactly two numbers with a dot between them are a decimal fraction, if `reads_fractions`.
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

struct Entry {
  std::string key;
  std::string name;

  bool operator<(const Entry& other) const {
    return std::tie(key, name) < std::tie(other.key, other.name);
  }
};

std::vector<Entry> sorted(const std::vector<std::string>& names, bool reads_fractions) {
  std::vector<Entry> entries;
  entries.reserve(names.size());
  for (const std::string& name : names)
    entries.push_back({sort_key(without_extension(name), reads_fractions), name});
  std::sort(entries.begin(), entries.end());
  return entries;
}

} // namespace

void sort_names(std::vector<std::string>& names) {
  std::vector<Entry> entries = sorted(names, true);
  // cam2.1 and cam2.10 would be the same fraction, so there the second number is a counter.
  const auto differ_only_as_counters = [](const Entry& one, const Entry& other) {
    return one.key == other.key && sort_key(without_extension(one.name), false) !=
                                       sort_key(without_extension(other.name), false);
  };
  if (std::ranges::adjacent_find(entries, differ_only_as_counters) != entries.end())
    entries = sorted(names, false);
  std::ranges::transform(entries, names.begin(),
                         [](Entry& entry) { return std::move(entry.name); });
}

} // namespace mjpegcl::input
