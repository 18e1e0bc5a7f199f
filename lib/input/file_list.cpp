#include "input/address.hpp"
#include "input/source.hpp"

#include <algorithm>
#include <utility>

#include <strings.h>

namespace mjpegcl::input {
namespace {

namespace fs = std::filesystem;

bool belongs_to_stream(const fs::directory_entry& entry, const ReaderOptions& options) {
  const fs::path& path = entry.path();
  if (path.filename().native().starts_with('.') || !entry.is_regular_file()) return false;
  // A file that is named as a JPEG and is none is a lost frame, which must be told.
  for (const char* extension : {".jpg", ".jpeg"}) {
    if (strcasecmp(path.extension().c_str(), extension) == 0) return true;
  }
  FileStream file{path, options};
  return starts_as_jpeg(file);
}

/// Numbers are compared by value, whatever zeros lead them: 9.jpg, 010.jpg, 11.jpg.
std::string sort_key(std::string_view name) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::size_t width = 24;
  std::string key;
  while (!name.empty()) {
    const std::size_t length = std::min(name.find_first_not_of(digits), name.size());
    if (length != 0 && length < width) key.append(width - length, '0');
    const std::string_view part = name.substr(0, std::max<std::size_t>(length, 1));
    key += part;
    name.remove_prefix(part.size());
  }
  return key;
}

void list_folder(const std::string& folder, const ReaderOptions& options,
                 std::vector<std::string>& files) {
  std::vector<std::pair<std::string, std::string>> found;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder}) {
    if (belongs_to_stream(entry, options))
      found.emplace_back(sort_key(entry.path().filename().native()), entry.path());
  }
  if (found.empty()) throw Error{ErrorCode::invalid_data, folder + ": no JPEG files in the folder"};
  std::ranges::sort(found);
  for (auto& [key, path] : found) files.push_back(std::move(path));
}

class FileList final : public Source {
public:
  FileList(std::span<const std::string> inputs, ReaderOptions options)
      : options_{std::move(options)} {
    for (const std::string& input : inputs) add(input);
  }

  std::optional<Packet> next() override {
    std::optional<Packet> packet = current_ ? current_->next() : std::nullopt;
    if (!packet) {
      if (opened_ == files_.size()) return {};
      packet = open_next();
    }
    packet->timestamp = count_++;
    return packet;
  }

  void describe(StreamInfo& info) const override {
    info.container = "files";
    info.files = files_;
  }

  [[nodiscard]] std::size_t file_index() const override { return opened_ - 1; }

private:
  void add(const std::string& input) try {
    if (kind_of(input) != NameKind::file) refuse(display_name(input), "a pipe or an address");
    if (fs::is_directory(input)) return list_folder(input, options_, files_);
    // What cannot be read is told now, not after hours of work on the files ahead of it.
    if (!fs::is_other(input)) {
      FileStream file{input, options_};
      const auto format = sniff(file);
      if (format && format->demuxer != nullptr) refuse(file.name(), format->title);
    }
    files_.push_back(input);
  } catch (const fs::filesystem_error& error) {
    throw Error{ErrorCode::io, display_name(input) + ": " + error.code().message()};
  }

  [[noreturn]] static void refuse(const std::string& name, std::string_view what) {
    throw Error{ErrorCode::invalid_argument,
                name + ": " + std::string{what} + " cannot be joined with other inputs"};
  }

  /// Returns the file's first packet: an empty one, which a decoder fails, if it has no frame.
  Packet open_next() {
    current_.reset();
    auto file = std::make_unique<FileStream>(files_[opened_++], options_);
    if (sniff(*file)) return {};
    current_ = open_raw(std::move(file), options_);
    return current_->next().value_or(Packet{});
  }

  ReaderOptions options_;
  std::vector<std::string> files_;
  std::size_t opened_ = 0;
  std::unique_ptr<Source> current_;
  std::int64_t count_ = 0;
};

} // namespace

std::unique_ptr<Source> open_files(std::span<const std::string> inputs,
                                   const ReaderOptions& options) {
  return std::make_unique<FileList>(inputs, options);
}

} // namespace mjpegcl::input
