// One class for each output format.
#pragma once

#include "input.hpp"
#include "output/output_file.hpp"

namespace mjpegcl::cli {

/// What a writer did to make the frames fit one output.
struct Alterations {
  std::uint64_t pictures = 0;
  std::uint64_t slots = 0;     ///< The pictures plus their repeats.
  std::uint64_t converted = 0; ///< Frames of another sampling or range than the rest.
  std::uint64_t made_grey = 0; ///< The converted frames that lost their colour.
};

class Writer {
public:
  Writer() = default;
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  virtual ~Writer() = default;

  /// Takes the frames that have pixels, in order.
  virtual void write(Frame frame, const Origin& origin) = 0;
  /// Drops every frame that it holds.
  virtual void release_frames() = 0;
  /// Completes an output that is `slots` long.
  virtual void finish(std::uint64_t slots) = 0;
  [[nodiscard]] virtual Alterations alterations() const { return {}; }
};

/// What a writer is made from. It must outlive the writer.
struct Target {
  Target(const Settings& settings, const StreamInfo& stream);

  OutputFormat format;
  std::string path;
  OverwritePolicy policy;
  int threads;
  bool is_live;
  /// The output's rate, as numerator and denominator. They may be too large for a Ratio.
  std::pair<std::int64_t, std::int64_t> frame_rate;
  std::optional<Range> range;
  Limits limits;
};

/// Fills in the settings that the output format dictates, or has a better default for. Throws if
/// the settings contradict each other.
void resolve_output_settings(Settings& settings);

std::unique_ptr<Writer> make_writer(const Target& target);

// For make_writer().
std::unique_ptr<Writer> make_raw_writer(const Target& target);
std::unique_ptr<Writer> make_y4m_writer(const Target& target);
std::unique_ptr<Writer> make_md5_writer(const Target& target);
std::unique_ptr<Writer> make_image_writer(const Target& target);

} // namespace mjpegcl::cli
