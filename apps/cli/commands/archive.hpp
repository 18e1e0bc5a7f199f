// Finds the videos among the files and folders that `check` is given.
#pragma once

#include <string>
#include <vector>

namespace mjpegcl::cli {

/// What `check` gives one verdict on.
struct ArchiveItem {
  enum class Kind {
    named,      ///< An input from the command line.
    video,      ///< Found in a folder. It is passed over if it is not Motion JPEG.
    images,     ///< The JPEG files of one folder, as one stream.
    unreadable, ///< A folder that cannot be listed.
    other,      ///< Passed over.
  };

  Kind kind = Kind::named;
  std::string name{};
  std::vector<std::string> inputs{};
  std::string cause{}; ///< Why it is unreadable, or passed over.
};

/// Folders are replaced by all that they and their subfolders hold, in order.
std::vector<ArchiveItem> walk_archive(const std::vector<std::string>& inputs);

} // namespace mjpegcl::cli
