// Classifies the entries of a folder.
#include "input/folder.hpp"

#include "input/name_order.hpp"
#include "input/source.hpp"

#include <algorithm>

#include <strings.h>

namespace mjpegcl {
namespace {

namespace fs = std::filesystem;
using namespace input;
using Kind = FolderEntry::Kind;

bool has_extension(const fs::path& path, std::initializer_list<const char*> extensions) {
  return std::ranges::any_of(extensions, [&](const char* extension) {
    return strcasecmp(path.extension().c_str(), extension) == 0;
  });
}

FolderEntry classify_by_content(const fs::path& path) try {
  FileStream file{path, {}};
  if (starts_as_jpeg(file)) return {path, Kind::image};
  if (starts_as_raw_stream(file)) return {path, Kind::video};
  std::optional<Format> format = sniff(file);
  if (!format) format = probe_container(file);
  if (format && format->demuxer != nullptr) return {path, Kind::video};
  return {path, Kind::other, format ? std::string{format->title} : "neither a JPEG nor a video"};
} catch (const Error&) {
  // The file may be a video. The caller then opens it, and learns why it cannot be read.
  return {path, Kind::video};
}

FolderEntry classify(const fs::path& path) {
  if (path.filename().native().starts_with('.')) return {path, Kind::other, "hidden"};
  std::error_code told_on_opening;
  const fs::file_status target = fs::status(path, told_on_opening);
  if (fs::is_directory(target)) {
    return fs::is_symlink(path) ? FolderEntry{path, Kind::other, "a link to a folder"}
                                : FolderEntry{path, Kind::folder};
  }
  if (fs::is_other(target)) return {path, Kind::other, "a pipe, a socket or a device"};
  // The extension is trusted over the content. A file that is named as a picture or a video but is
  // neither has lost its frames, and that must be reported.
  if (is_named_as_jpeg(path)) return {path, Kind::image};
  if (has_extension(path, {".mjpg", ".mjpeg", ".avi", ".mov", ".mp4", ".mkv", ".asf", ".nut"}))
    return {path, Kind::video};
  if (target.type() == fs::file_type::not_found)
    return {path, Kind::other, "a link that leads nowhere"};
  return classify_by_content(path);
}

} // namespace

bool input::is_named_as_jpeg(const fs::path& path) {
  return has_extension(path, {".jpg", ".jpeg"});
}

std::vector<FolderEntry> list_folder(const std::string& folder) try {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder})
    names.push_back(entry.path().filename());
  sort_names(names);
  std::vector<FolderEntry> entries;
  entries.reserve(names.size());
  for (const std::string& name : names) entries.push_back(classify(fs::path{folder} / name));
  return entries;
} catch (const fs::filesystem_error& error) {
  throw Error{ErrorCode::io, display_name(folder) + ": " + error.code().message()};
}

} // namespace mjpegcl
