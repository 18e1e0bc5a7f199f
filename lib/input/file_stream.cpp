#include "input/file_stream.hpp"

#include "input/address.hpp"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace mjpegcl::input {
namespace {

int open_input(const std::string& input) {
  if (kind_of(input) == NameKind::standard_input) return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  // Without O_NONBLOCK, opening a named pipe would wait for its writer, and nothing could interrupt
  // that.
  return open(input.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

} // namespace

FileStream::FileStream(const std::string& input, const ReaderOptions& options)
    : ByteStream{display_name(input)}, descriptor_{open_input(input)}, interrupted_{
                                                                           options.interrupted} {
  struct stat status {};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) fail();
  if (S_ISREG(status.st_mode)) {
    origin_ = std::min(lseek(descriptor_, 0, SEEK_CUR), status.st_size);
    size_ = status.st_size - origin_;
    remember_nothing();
  } else if (S_ISFIFO(status.st_mode)) {
    // Enlarge the pipe, because the default 64 kB costs several context switches for each frame.
    // Best effort: a failure is harmless.
    fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
  }
}

FileStream::~FileStream() {
  close(descriptor_);
}

std::size_t FileStream::read_at(std::uint64_t offset, std::span<std::uint8_t> buffer) const {
  std::size_t done = 0;
  while (done < buffer.size()) {
    const ssize_t count = pread(descriptor_, &buffer[done], buffer.size() - done,
                                static_cast<off_t>(origin_ + offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail();
    if (count > 0) done += count;
  }
  return done;
}

std::size_t FileStream::read_some(std::span<std::uint8_t> buffer) {
  if (size_) {
    const std::size_t count = read_at(position_, buffer);
    position_ += count;
    return count;
  }
  // The wait is in short steps, so that ReaderOptions::interrupted is asked between them.
  constexpr int poll_milliseconds = 100;
  while (!(interrupted_ && interrupted_())) {
    pollfd request{.fd = descriptor_, .events = POLLIN, .revents = 0};
    const int ready = poll(&request, 1, poll_milliseconds);
    if (ready == 0) continue;
    const ssize_t count = ready < 0 ? -1 : ::read(descriptor_, buffer.data(), buffer.size());
    if (count >= 0) return count;
    if (errno != EINTR && errno != EAGAIN) fail();
  }
  throw Interrupted{};
}

void FileStream::fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw Error{ErrorCode::io, name() + ": " + cause};
}

} // namespace mjpegcl::input
