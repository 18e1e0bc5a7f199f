#include "output/output_file.hpp"

#include "signals.hpp"

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

namespace mjpegcl::cli {
namespace {

/// Returns the device and inode of `path`, or of the descriptor `standard` if the path is "-".
/// Returns nothing unless that is a regular file or a block device.
std::optional<std::pair<dev_t, ino_t>> stored_file(const std::string& path, int standard) {
  struct stat status {};
  if ((path == "-" ? fstat(standard, &status) : stat(path.c_str(), &status)) != 0) return {};
  if (!S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode)) return {};
  return std::pair{status.st_dev, status.st_ino};
}

std::string display_name(const std::string& path) {
  return path == "-" ? "standard output" : path;
}

/// Waits for a named pipe's reader in such a way that Ctrl-C can end the wait.
int open_existing(const std::string& path, int flags, mode_t permissions) {
  std::error_code told_on_opening;
  if (!std::filesystem::is_fifo(path, told_on_opening))
    return open(path.c_str(), flags, permissions);
  while (caught_signal() == 0) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0 || errno != ENXIO) return descriptor;
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
  }
  throw PipeClosed{};
}

} // namespace

OverwritePolicy::OverwritePolicy(std::span<const std::string> inputs, bool may_replace)
    : may_replace_{may_replace} {
  for (const std::string& path : inputs) {
    if (const auto file = stored_file(path, STDIN_FILENO)) inputs_.insert(*file);
  }
}

void OverwritePolicy::check(const std::string& path) const {
  const auto file = stored_file(path, STDOUT_FILENO);
  if (!file) return;
  if (inputs_.contains(*file))
    throw std::runtime_error{display_name(path) + ": is also the input, which is never replaced"};
  if (!may_replace_ && path != "-")
    throw std::runtime_error{path + ": already exists; -y replaces it"};
}

OutputFile::OutputFile(std::string path, const OverwritePolicy& policy)
    : path_{std::move(path)}, policy_{policy} {
  policy_.check(path_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!unwritten_.empty()) unlink(unwritten_.c_str());
}

void OutputFile::open() {
  constexpr int flags = O_WRONLY | O_CLOEXEC;
  constexpr mode_t permissions = 0666;
  descriptor_ = path_ == "-" ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                             : ::open(path_.c_str(), flags | O_CREAT | O_EXCL, permissions);
  if (descriptor_ >= 0 && path_ != "-") unwritten_ = path_;
  if (descriptor_ < 0 && errno == EEXIST) {
    policy_.check(path_); // The file may have appeared since the constructor's check.
    descriptor_ = open_existing(path_, flags | O_CREAT, permissions);
    if (descriptor_ >= 0) open_replacement();
  }
  if (descriptor_ < 0) fail(errno);
  // Enlarge a pipe, whose default 64 kB are a hundredth of a frame. On anything but a pipe this
  // fails, which is harmless.
  fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
}

/// If the open descriptor is a regular file that is not empty, replaces the descriptor with that of
/// a temporary file in the same folder.
void OutputFile::open_replacement() {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail(errno);
  if (!S_ISREG(status.st_mode) || status.st_size == 0) return;
  // Replace a symbolic link's target, and not the link.
  const std::filesystem::path file = std::filesystem::canonical(path_);
  std::string temporary = file.parent_path() / ".mjpegcl-XXXXXX";
  ::close(descriptor_);
  descriptor_ = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail(errno);
  unwritten_ = temporary;
  replaced_ = file;
  // Keeping the owner and permissions is best effort: not every user or file system can set them.
  std::ignore = fchown(descriptor_, status.st_uid, status.st_gid);
  fchmod(descriptor_, status.st_mode & ACCESSPERMS);
}

void OutputFile::put_in_place() {
  // Close a duplicate of the descriptor before renaming, because that makes a network file system
  // report a full disk.
  if (!replaced_.empty() &&
      (::close(dup(descriptor_)) != 0 || rename(unwritten_.c_str(), replaced_.c_str()) != 0)) {
    fail(errno);
  }
  unwritten_.clear();
}

void OutputFile::write(std::span<const Bytes> parts) {
  if (descriptor_ < 0) open();
  std::vector<iovec> vectors;
  vectors.reserve(parts.size());
  for (const Bytes part : parts)
    vectors.push_back({const_cast<std::uint8_t*>(part.data()), part.size()});

  off_t written = 0;
  for (std::span rest{vectors}; !rest.empty();) {
    const ssize_t count =
        writev(descriptor_, rest.data(), std::min(static_cast<int>(rest.size()), IOV_MAX));
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) {
      pollfd request{.fd = descriptor_, .events = POLLOUT, .revents = 0};
      poll(&request, 1, -1);
      continue;
    }
    if (count < 0) {
      const int error = errno;
      // Remove the partial write. A failure is ignored: what cannot be truncated is not a file, and
      // stores nothing.
      if (written != 0)
        std::ignore = ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_CUR) - written);
      fail(error);
    }
    written += count;
    std::size_t done = count;
    for (; !rest.empty() && done >= rest[0].iov_len; rest = rest.subspan(1))
      done -= rest[0].iov_len;
    if (done != 0) rest[0] = {static_cast<char*>(rest[0].iov_base) + done, rest[0].iov_len - done};
  }
  if (written != 0 && !unwritten_.empty()) put_in_place();
}

void OutputFile::write(std::string_view text) {
  const Bytes part = as_bytes(text);
  write({&part, 1});
}

void OutputFile::close() {
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
}

void OutputFile::fail(int error) const {
  if (error == EPIPE) throw PipeClosed{};
  throw std::system_error{error, std::generic_category(), display_name(path_)};
}

Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

std::vector<Bytes> picture_parts(const Frame& frame) {
  std::vector<Bytes> parts;
  for (const Plane& plane : std::span{frame.planes}.first(frame.plane_count)) {
    if (plane.pitch == plane.row_bytes) {
      parts.emplace_back(plane.data, plane.row_bytes * plane.height);
      continue;
    }
    for (int y = 0; y < plane.height; ++y) parts.push_back(plane.row(y));
  }
  return parts;
}

void print(std::string_view text) {
  const OverwritePolicy no_inputs{{}, false};
  OutputFile{"-", no_inputs}.write(text);
}

} // namespace mjpegcl::cli
