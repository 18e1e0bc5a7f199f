#include "loader/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <system_error>

namespace mjpegcl::loader {
namespace {

using Buffer = std::vector<std::uint8_t>;

template <typename Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error{errno, std::generic_category()};
  return result;
}

class File {
public:
  /// Without O_NONBLOCK, opening a named pipe would wait for a writer.
  explicit File(const std::string& path)
      : descriptor_{checked(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))} {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  [[nodiscard]] std::size_t size(const Limits& limits) const {
    struct stat status {};
    checked(fstat(descriptor_, &status));
    if (S_ISDIR(status.st_mode)) throw std::system_error{EISDIR, std::generic_category()};
    if (!S_ISREG(status.st_mode)) throw Error{ErrorCode::io, "it is not a regular file"};
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size <= limits.max_packet_bytes) return size;
    throw Error{ErrorCode::limit_exceeded,
                fmt::format("a file of {} bytes is past the limit of {} bytes", size,
                            limits.max_packet_bytes)};
  }

  /// Returns how many bytes it got, which are fewer if the file has shrunk.
  [[nodiscard]] std::size_t read(std::uint8_t* target, std::size_t size) const {
    std::size_t done = 0;
    while (done < size) {
      const ssize_t got = TEMP_FAILURE_RETRY(::read(descriptor_, target + done, size - done));
      if (checked(got) == 0) break;
      done += got;
    }
    return done;
  }

private:
  int descriptor_;
};

/// Reads the image's file to the buffer from `start` on, and returns its size.
std::size_t read_file(Image& image, Buffer& buffer, std::size_t start, const Limits& limits) try {
  const File file{*image.path};
  const std::size_t size = file.size(limits);
  buffer.resize(std::max(buffer.size(), start + size));
  return file.read(buffer.data() + start, size);
} catch (const std::system_error& error) {
  image.report.fail(ErrorCode::io, error.code().message());
  image.report.system_error = error.code().value();
  return 0;
} catch (const Error& error) {
  image.report.fail(error.code(), error.what());
  return 0;
}

void read_files(std::span<Image* const> images, Buffer& buffer, const Limits& limits,
                const Poll& poll) {
  std::vector<std::size_t> starts{0};
  for (Image* image : images) {
    poll();
    starts.push_back(starts.back() + read_file(*image, buffer, starts.back(), limits));
  }
  // The packets are set only now, because the buffer may have moved as it grew.
  for (std::size_t at = 0; at < images.size(); ++at) {
    images[at]->packet.data = Bytes{buffer}.subspan(starts[at], starts[at + 1] - starts[at]);
  }
}

} // namespace

void FileBuffers::read(std::span<Image> images, const Limits& limits, const Poll& poll) {
  std::vector<Image*> unread;
  for (Image& image : images) {
    if (image.path != nullptr) unread.push_back(&image);
  }
  // Fewer files would not be worth starting a thread for.
  constexpr std::size_t least_files_per_thread = 32;
  const std::size_t threads =
      std::clamp<std::size_t>(unread.size() / least_files_per_thread, 1, buffers_.size());

  // Only this thread may call `poll`. If that throws, the other threads are cancelled through this
  // flag.
  std::atomic<bool> is_cancelled = false;
  const Poll follow = [&] {
    if (is_cancelled) throw std::runtime_error{"cancelled"};
  };
  const auto read_share = [&](std::size_t thread, const Poll& its_poll) {
    const auto start_of = [&](std::size_t share) {
      return unread.begin() + unread.size() * share / threads;
    };
    read_files({start_of(thread), start_of(thread + 1)}, buffers_[thread], limits, its_poll);
  };
  std::vector<std::future<void>> helpers;
  try {
    for (std::size_t thread = 1; thread < threads; ++thread) {
      helpers.push_back(std::async(std::launch::async, read_share, thread, follow));
    }
    read_share(0, poll);
    for (std::future<void>& helper : helpers) helper.get();
  } catch (...) {
    is_cancelled = true;
    throw;
  }
}

} // namespace mjpegcl::loader
