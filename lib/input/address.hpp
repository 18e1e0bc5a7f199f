// What the name of an input means.
#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl::input {

enum class NameKind { file, standard_input, http, rtsp };

NameKind kind_of(std::string_view input);

/// No input makes the reader open another address.
[[noreturn]] void refuse_redirect(const std::string& name);

} // namespace mjpegcl::input
