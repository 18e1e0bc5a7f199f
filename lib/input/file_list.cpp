#include "input/address.hpp"
#include "input/folder.hpp"
#include "input/source.hpp"

#include <utility>

namespace mjpegcl::input {
namespace {

namespace fs = std::filesystem;

/// A folder's stream is made of its JPEGs, and of the raw streams that begin with one.
bool belongs_to_stream(const FolderEntry& entry) try {
  if (entry.kind != FolderEntry::Kind::video) return entry.kind == FolderEntry::Kind::image;
  FileStream file{entry.path, {}};
  return starts_as_jpeg(file);
} catch (const Error&) {
  // An unreadable file may hold frames, so it stays in the list and is later reported as lost.
  return true;
}

/// Whether the path exists. A symbolic link counts even if its target does not exist.
bool is_there(const std::string& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

class FileList final : public Source {
public:
  FileList(std::span<const std::string> inputs, ReaderOptions options)
      : options_{std::move(options)} {
    for (const std::string& input : inputs) add(input);
  }

  std::optional<Packet> next() override {
    std::optional<Packet> packet = current_ ? current_->next() : std::nullopt;
    if (packet || opened_ == files_.size()) return packet;
    return open_next();
  }

  void describe(StreamInfo& info) const override {
    info.container = "files";
    info.files = files_;
  }

  [[nodiscard]] std::size_t file_index() const override { return opened_ - 1; }

private:
  void add(const std::string& input) try {
    if (kind_of(input) != NameKind::file) refuse(display_name(input), "a pipe or an address");
    if (fs::is_directory(input)) return add_folder(input);
    // An unreadable input is reported now, and not after hours of work on the files before it. The
    // exception is a JPEG file that exists: if that is bad, only its own frame fails.
    if (!(is_named_as_jpeg(input) && is_there(input)) && !fs::is_other(input)) {
      FileStream file{input, options_};
      const auto format = sniff(file);
      if (format && format->demuxer != nullptr) refuse(file.name(), format->title);
    }
    files_.push_back(input);
  } catch (const fs::filesystem_error& error) {
    throw Error{ErrorCode::io, display_name(input) + ": " + error.code().message()};
  }

  void add_folder(const std::string& folder) {
    const std::size_t count_before = files_.size();
    for (FolderEntry& entry : list_folder(folder)) {
      if (belongs_to_stream(entry)) files_.push_back(std::move(entry.path));
    }
    if (files_.size() == count_before)
      throw Error{ErrorCode::invalid_data, folder + ": no JPEG files in the folder"};
  }

  [[noreturn]] static void refuse(const std::string& name, std::string_view what) {
    throw Error{ErrorCode::invalid_argument,
                name + ": " + std::string{what} + " cannot be joined with other inputs"};
  }

  /// Opens the next file, and returns its first packet. If the file has no frame, the packet is
  /// empty, and a decoder fails it.
  Packet open_next() {
    current_.reset();
    const std::size_t index = opened_++;
    std::unique_ptr<FileStream> file;
    try {
      file = std::make_unique<FileStream>(files_[index], options_);
    } catch (const Error& error) {
      if (!is_there(files_[index])) throw;
      return {.loss = Loss{cause_of(error, files_[index])}};
    }
    if (const auto format = sniff(*file))
      return {.loss = Loss{"the file is " + std::string{format->title} + ", not a JPEG"}};
    current_ = open_raw(std::move(file), options_);
    return current_->next().value_or(Packet{});
  }

  static std::string cause_of(const Error& error, const std::string& path) {
    std::error_code ignored;
    if (fs::is_symlink(path, ignored) && !fs::exists(path, ignored))
      return "the file is a link that leads nowhere";
    return std::string{"cannot open "} + error.what();
  }

  ReaderOptions options_;
  std::vector<std::string> files_;
  std::size_t opened_ = 0;
  std::unique_ptr<Source> current_;
};

} // namespace

std::unique_ptr<Source> open_files(std::span<const std::string> inputs,
                                   const ReaderOptions& options) {
  return std::make_unique<FileList>(inputs, options);
}

} // namespace mjpegcl::input
