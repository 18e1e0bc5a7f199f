// Finds the videos among the files and folders that `check` is given.
#pragma once

#include <string>
#include <vector>

namespace mjpegcl::cli {

/// One input, on which `check` gives one verdict.
struct ArchiveItem {
  enum class Kind {
    named,      ///< An input from the command line.
    video,      ///< A video in a folder. It is passed over if it is not Motion JPEG.
    images,     ///< The JPEG files of one folder, as one stream.
    unreadable, ///< A folder that cannot be listed.
    other,      ///< Any other file, which is passed over.
  };

  Kind kind = Kind::named;
  std::string name{};
  std::vector<std::string> inputs{};
  std::string cause{}; ///< Why it is unreadable, or passed over.
};

/// Lists the inputs in order, with each folder replaced by its contents and those of its
/// subfolders.
std::vector<ArchiveItem> walk_archive(const std::vector<std::string>& inputs);

} // namespace mjpegcl::cli
