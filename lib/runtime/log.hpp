#pragma once

#include <mjpegcl/options.hpp>

namespace spdlog {
class logger;
}

namespace mjpegcl::runtime {

/// A logger of the decoder's own, unknown to spdlog's registry and so to the app's settings.
std::shared_ptr<spdlog::logger> make_logger(const Options& options);

} // namespace mjpegcl::runtime
