// What the name of an input means.
#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl::input {

enum class NameKind { file, standard_input, http, rtsp, webcam };

NameKind kind_of(std::string_view input);

} // namespace mjpegcl::input
