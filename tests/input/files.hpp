// Streams and files for the tests of the splitter, the reader and the CLI.
#pragma once

#include "support/encoder.hpp"

#include <mjpegcl/reader.hpp>

#include <gmock/gmock.h>

#include <filesystem>

namespace mjpegcl::test {

using namespace std::string_literals;

/// Bytes as a string, which is easy to cut and join.
std::string text_of(Bytes bytes);
Bytes bytes_of(std::string_view text);

std::string jpeg(const Recipe& recipe = {});
/// Frames that differ from each other.
std::vector<std::string> clip(unsigned count, Recipe recipe = {});
std::string join(std::span<const std::string> parts);
/// A marker, its length and `payload`.
std::string segment(int code, std::string_view payload);
std::string random_bytes(std::size_t count, unsigned seed);

std::string read_file(const std::string& path);

/// Takes all that is left.
std::vector<Packet> read_all(Reader& reader);
std::vector<std::string> contents(std::span<const Packet> packets);
/// The message of the Error that reading all of `inputs` throws.
std::string refusal(const std::vector<std::string>& inputs, const ReaderOptions& options = {});

/// Each test runs in an empty folder of its own.
class InFolder : public testing::Test {
protected:
  InFolder();
  ~InFolder() override;

  /// Returns `name`.
  static std::string write(const std::string& name, std::string_view bytes);

private:
  std::filesystem::path before_ = std::filesystem::current_path();
  std::string folder_;
};

} // namespace mjpegcl::test
