#pragma once

#include "measure/race.hpp"

namespace mjpegcl::bench {

/// One job of the matrix.
struct Case {
  std::string title;
  /// Called only if the case is to run. run_case() fills in the subject and the title.
  std::function<Race(const Clip&, const Schedule&)> measure;
};

Race run_case(const Case& job, const Clip& clip, const Schedule& schedule);

/// A case that is run flat out. `line_up` gives ours, and then the peers.
Case racing_case(std::string title, std::function<std::vector<Entry>(const Clip&)> line_up);

/// Which of nvJPEG's back ends is the fastest depends on the input.
enum class Peers { likeliest, all };

/// nvJPEG and libjpeg-turbo, which stands in with host memory where the job is for the device's.
Entry peers_for(const Clip& clip, const Options& options, Peers peers);
/// The same peers for a feature that they lack. They only decode whole frames that are in memory.
Entry plain_decoders(const Clip& clip, const Options& to_device);

/// Resizing, several outputs and CUDA's memory from C++ and C; random frames of a file; cameras.
std::vector<Case> output_and_input_cases(const Options& to_device);

/// Jobs so short that starting is much of their time: ten frames and a new decoder, and the CLI on
/// one frame.
std::vector<Case> start_up_cases(Options options);
/// Nothing if the CLI is not found.
std::optional<Case> one_frame_case(const Options& options);

/// The CLI and the GStreamer element, as far as their programs are found. The first function has
/// every format and container, and the second what is tried on inputs of each size.
std::vector<Case> program_format_cases(const Options& options);
std::vector<Case> program_feature_cases(const Options& options);

} // namespace mjpegcl::bench
