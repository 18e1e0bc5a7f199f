// Writes output safely: no file is replaced without permission, and no file ends in half a frame.
#pragma once

#include <mjpegcl/frame.hpp>

#include <set>
#include <vector>

#include <sys/types.h>

namespace mjpegcl::cli {

/// Thrown when the reader of the output has closed the pipe.
struct PipeClosed : std::exception {};

/// Knows which files may be written. Any thread may use it.
class OverwritePolicy {
public:
  /// Among the inputs, "-" is whatever file standard input comes from.
  OverwritePolicy(std::span<const std::string> inputs, bool may_replace);

  /// Throws if `path` is an input, under whatever name, or a file that may not be replaced.
  void check(const std::string& path) const;

private:
  std::set<std::pair<dev_t, ino_t>> inputs_;
  bool may_replace_;
};

/// A file, or standard output for "-". It is opened by the first write, and a file that was
/// there is replaced only once that write has succeeded.
class OutputFile {
public:
  OutputFile(std::string path, const OverwritePolicy& policy);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Writes the parts at once, unbuffered. If that fails, a file is truncated to where it ended
  /// before.
  void write(std::span<const Bytes> parts);
  void write(std::string_view text);
  /// Throws if closing fails. Some file systems report a full disk only then.
  void close();

private:
  void open();
  void open_replacement();
  void put_in_place();
  [[noreturn]] void fail(int error) const;

  std::string path_;
  const OverwritePolicy& policy_;
  int descriptor_ = -1;
  /// A file that this object created, until something is written to it. The destructor deletes it.
  std::string unwritten_;
  std::string replaced_; ///< The existing file that `unwritten_` is to replace, if any.
};

Bytes as_bytes(std::string_view text);

/// The rows of the picture, plane after plane, in as few parts as their pitch allows.
std::vector<Bytes> picture_parts(const Frame& frame);

/// Writes a command's answer to standard output.
void print(std::string_view text);

} // namespace mjpegcl::cli
