// Whole files. Both functions throw an error that names the file and the cause.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

namespace mjpegcl::bench {

inline std::string read_file(const std::filesystem::path& file) {
  const std::ifstream stream{file, std::ios::binary};
  if (!stream) throw std::system_error{errno, std::generic_category(), file.string()};
  return (std::ostringstream{} << stream.rdbuf()).str();
}

/// Calls `write` with the stream.
template <class Write>
void write_file(const std::filesystem::path& file, const Write& write) {
  std::ofstream stream{file, std::ios::binary};
  write(stream);
  if (!stream.flush()) throw std::system_error{errno, std::generic_category(), file.string()};
}

} // namespace mjpegcl::bench
