// The internal part of folder.cpp. Its list_folder() is public.
#pragma once

#include <filesystem>

namespace mjpegcl::input {

bool is_named_as_jpeg(const std::filesystem::path& path);

} // namespace mjpegcl::input
