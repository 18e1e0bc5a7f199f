#include "commands/archive.hpp"

#include "signals.hpp"

#include <mjpegcl/reader.hpp>

#include <algorithm>

namespace mjpegcl::cli {
namespace {

using Kind = ArchiveItem::Kind;

void walk_folder(const std::string& folder, std::vector<ArchiveItem>& items) {
  std::vector<FolderEntry> entries;
  try {
    entries = list_folder(folder);
  } catch (const Error& error) {
    items.push_back({Kind::unreadable, folder, {}, error.what()});
  }
  ArchiveItem images{Kind::images, folder};
  for (const FolderEntry& entry : entries) {
    if (entry.kind == FolderEntry::Kind::image) images.inputs.push_back(entry.path);
  }
  if (!images.inputs.empty()) items.push_back(std::move(images));

  for (const auto& [path, kind, description] : entries) {
    if (kind == FolderEntry::Kind::video) items.push_back({Kind::video, path, {path}});
    if (kind == FolderEntry::Kind::other) items.push_back({Kind::other, path, {}, description});
    if (kind == FolderEntry::Kind::folder && !reading_is_stopped()) walk_folder(path, items);
  }
}

} // namespace

std::vector<ArchiveItem> walk_archive(const std::vector<std::string>& inputs) {
  std::vector<ArchiveItem> items;
  for (const std::string& input : inputs) {
    std::error_code told_on_opening;
    if (input == "-" || !std::filesystem::is_directory(input, told_on_opening)) {
      items.push_back({Kind::named, display_name(input), {input}});
      continue;
    }
    const std::size_t count_before = items.size();
    walk_folder(input, items);
    const auto is_other = [](const ArchiveItem& item) { return item.kind == Kind::other; };
    if (std::ranges::all_of(std::span{items}.subspan(count_before), is_other))
      items.push_back({Kind::unreadable, input, {}, input + ": no JPEG files or videos in it"});
  }
  return items;
}

} // namespace mjpegcl::cli
