#include "input/files.hpp"

#include <fstream>
#include <numeric>
#include <random>
#include <sstream>

namespace mjpegcl::test {

std::string text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

std::string jpeg(const Recipe& recipe) {
  return text_of(encode(recipe));
}

std::vector<std::string> clip(unsigned count, Recipe recipe) {
  std::vector<std::string> frames;
  for (recipe.seed = 1; recipe.seed <= count; ++recipe.seed) frames.push_back(jpeg(recipe));
  return frames;
}

std::string join(std::span<const std::string> parts) {
  return std::accumulate(parts.begin(), parts.end(), std::string{});
}

std::string segment(int code, std::string_view payload) {
  const std::size_t length = payload.size() + 2;
  return std::string{'\xFF', static_cast<char>(code), static_cast<char>(length >> 8U),
                     static_cast<char>(length)}
      .append(payload);
}

std::string random_bytes(std::size_t count, unsigned seed) {
  std::minstd_rand random{seed};
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() >> 8U);
  return bytes;
}

std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream{path}.rdbuf();
  return bytes.str();
}

std::vector<Packet> read_all(Reader& reader) {
  std::vector<Packet> packets;
  while (auto packet = reader.next()) packets.push_back(std::move(*packet));
  return packets;
}

std::vector<std::string> contents(std::span<const Packet> packets) {
  std::vector<std::string> texts;
  for (const Packet& packet : packets) texts.push_back(text_of(packet.data));
  return texts;
}

std::string refusal(const std::vector<std::string>& inputs, const ReaderOptions& options) try {
  Reader reader{inputs, options};
  return "it gave " + std::to_string(read_all(reader).size()) + " packets";
} catch (const Error& error) {
  return error.what();
}

InFolder::InFolder() : folder_{std::filesystem::temp_directory_path() / "mjpegcl-test-XXXXXX"} {
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error{"cannot make " + folder_};
  std::filesystem::current_path(folder_);
}

InFolder::~InFolder() {
  std::filesystem::current_path(before_);
  std::filesystem::remove_all(folder_);
}

std::string InFolder::write(const std::string& name, std::string_view bytes) {
  std::ofstream{name} << bytes;
  return name;
}

} // namespace mjpegcl::test
