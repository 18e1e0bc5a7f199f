#include "commands/commands.hpp"
#include "compare/pixel_difference.hpp"
#include "compare/reference_threads.hpp"
#include "ordered_pool.hpp"
#include "output/output_file.hpp"
#include "signals.hpp"

#include <mjpegcl/reference.hpp>

#include <fmt/core.h>

namespace mjpegcl::cli {
namespace {

using mjpegcl::compare::PixelDifference;

std::string describe_shape(const Frame& frame) {
  if (frame.status == Status::failed) return "no picture (" + frame.reason + ")";
  std::string text;
  for (const Plane& plane : std::span{frame.planes}.first(frame.plane_count))
    text += fmt::format("{}{}x{}", text.empty() ? "" : "+", plane.width, plane.height);
  return text;
}

/// Where a frame first differs from libjpeg-turbo's, if it does. `pixels` is unset if they have
/// different shapes.
std::optional<Difference> first_difference(const Decoded& ours, const Frame& theirs,
                                           const std::optional<PixelDifference>& pixels) {
  if (!pixels)
    return Difference{ours.origin, describe_shape(ours.frame) + " against libjpeg-turbo's " +
                                       describe_shape(theirs)};
  if (!pixels->first) return std::nullopt;
  const auto [plane, x, y, our_sample, their_sample] = *pixels->first;
  return Difference{ours.origin, {}, plane, x, y, our_sample, their_sample};
}

/// Compares all frames, and returns the first few hundred packets to time the decoders on.
std::vector<Packet> compare_frames(Input& input, Decoder& decoder, const Options& options,
                                   Comparison& result) {
  constexpr std::size_t most_timed_frames = 1024;
  constexpr std::size_t most_timed_bytes = std::size_t{256} << 20;
  std::vector<Packet> sample;
  std::size_t sample_bytes = 0;
  PixelDifference total;
  const auto add = [&](const PixelDifference& pixels, const std::optional<Difference>& first) {
    ++result.frames;
    if (!first) ++result.identical;
    if (!result.first_difference) result.first_difference = first;
    total += pixels;
  };

  Progress progress{true, input.expected_frames()};
  OrderedPool pool{options.threads};
  Feed feed{decoder,
            {.supply = [&] { return input.next(); },
             .release_frames = [&] { pool.drain(); },
             .keeps_packets = true}};
  while (auto decoded = feed.next()) {
    result.summary.add(*decoded);
    if (decoded->frame.status != Status::failed && sample.size() < most_timed_frames &&
        sample_bytes < most_timed_bytes) {
      sample.push_back(decoded->packet);
      sample_bytes += decoded->packet.data.size();
    }
    pool.submit([&, ours = std::move(*decoded)]() -> OrderedPool::Commit {
      thread_local ReferenceDecoder reference{options};
      const Frame theirs = reference.decode(ours.packet);
      if (ours.frame.status == Status::failed && theirs.status == Status::failed) return [] {};
      const auto pixels = mjpegcl::compare::pixel_difference(ours.frame, theirs);
      return [&add, pixels, first = first_difference(ours, theirs, pixels)] {
        add(pixels.value_or(PixelDifference{}), first);
      };
    });
    progress.advance();
  }
  pool.drain();
  result.largest_difference = total.largest;
  if (total.first) result.psnr = total.psnr();
  return sample;
}

/// Both decode from memory to host memory with nothing else running. The kernels are warm by now.
void time_decoders(std::span<const Packet> packets, Decoder& decoder, const Options& options,
                   Comparison& result) {
  const auto rate_of = [&](const auto& run) {
    const auto began = Clock::now();
    run();
    return static_cast<double>(packets.size()) / Seconds{Clock::now() - began}.count();
  };
  result.timed_frames = packets.size();
  result.threads = std::min(thread_count(options.threads), packets.size());
  result.our_rate = rate_of([&] { decoder.decode(packets, [](const Frame&) {}); });
  mjpegcl::compare::ReferenceThreads libjpeg{options, static_cast<int>(result.threads)};
  result.libjpeg_rate = rate_of([&] { libjpeg.decode(packets, 0, packets.size()); });
}

std::string describe(const Difference& at) {
  if (!at.mismatch.empty()) return at.origin.describe() + ": " + at.mismatch;
  return fmt::format("{}, plane {}, x {}, y {}: {} against libjpeg-turbo's {}",
                     at.origin.describe(), at.plane, at.x, at.y, at.ours, at.theirs);
}

std::string describe(const Comparison& result) {
  return fmt::format(
      "identical frames    {} of {}\n"
      "largest difference  {}\n"
      "PSNR                {}\n"
      "first difference    {}\n"
      "routes              {}\n"
      "mjpegcl             {:.0f} frames/s on {}\n"
      "libjpeg-turbo       {:.0f} frames/s on {} thread{} (both timed over {} frames)\n",
      result.identical, result.frames, result.largest_difference,
      result.psnr ? fmt::format("{:.2f} dB", *result.psnr) : "infinite",
      result.first_difference ? describe(*result.first_difference) : "none",
      result.summary.routes.describe(), result.our_rate, result.device, result.libjpeg_rate,
      result.threads, result.threads == 1 ? "" : "s", result.timed_frames);
}

} // namespace

ExitStatus compare(Settings settings) {
  Options& options = settings.decoder;
  // libjpeg-turbo knows no other range or matrix.
  options.input_range = options.input_range.value_or(Range::full);
  options.matrix = options.matrix.value_or(ColorMatrix::bt601);
  auto [input, decoder] = open_concurrently(settings);

  Comparison result{.device = describe_device(decoder)};
  const auto sample = compare_frames(input, decoder, options, result);
  if (result.summary.routes.libjpeg == result.summary.decoded()) result.device = "the CPU";
  if (caught_signal() != 0) return exit_failed;
  print_to_stderr(result.summary.describe_faults(input.info().name, "mjpegcl: "));
  require_frames(result.summary, input);

  time_decoders(sample, decoder, options, result);
  print(settings.json ? to_json_text(result) : describe(result));
  return result.identical == result.frames ? exit_clean : exit_failed;
}

} // namespace mjpegcl::cli
