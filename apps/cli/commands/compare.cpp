#include "commands/commands.hpp"
#include "commands/pixel_errors.hpp"
#include "ordered_pool.hpp"
#include "output/output_file.hpp"
#include "signals.hpp"

#include <mjpegcl/reference.hpp>

#include <fmt/core.h>

#include <atomic>
#include <cmath>
#include <future>

namespace mjpegcl::cli {
namespace {

/// Compares all frames, and returns the first few hundred packets to time the decoders on.
std::vector<Packet> compare_frames(Input& input, Decoder& decoder, const Options& options,
                                   Comparison& result) {
  constexpr std::size_t most_timed_frames = 1024;
  constexpr std::size_t most_timed_bytes = std::size_t{256} << 20;
  std::vector<Packet> sample;
  std::size_t sample_bytes = 0;
  double squared_error = 0;
  double samples = 0;
  const auto add = [&](const PixelErrors& errors) {
    ++result.frames;
    if (!errors.first) ++result.identical;
    if (!result.first_difference) result.first_difference = errors.first;
    result.largest_difference = std::max(result.largest_difference, errors.largest);
    squared_error += static_cast<double>(errors.sum_of_squares);
    samples += static_cast<double>(errors.samples);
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
      return [&add, errors = measure_errors(ours.frame, theirs, ours.origin)] { add(errors); };
    });
    progress.advance();
  }
  pool.drain();
  if (squared_error > 0) result.psnr = 10 * std::log10(255.0 * 255.0 * samples / squared_error);
  return sample;
}

void decode_with_libjpeg(std::span<const Packet> packets, const Options& options,
                         std::size_t threads) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers;
  while (workers.size() < threads) {
    workers.push_back(std::async(std::launch::async, [&] {
      ReferenceDecoder reference{options};
      for (std::size_t index = next++; index < packets.size(); index = next++)
        reference.decode(packets[index]);
    }));
  }
  for (auto& worker : workers) worker.get();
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
  result.libjpeg_rate = rate_of([&] { decode_with_libjpeg(packets, options, result.threads); });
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
  if (caught_signal() != 0) return exit_failed;
  print_to_stderr(result.summary.describe_faults(input.info().name, "mjpegcl: "));
  require_frames(result.summary, input);

  time_decoders(sample, decoder, options, result);
  print(settings.json ? to_json_text(result) : describe(result));
  return result.identical == result.frames ? exit_clean : exit_failed;
}

} // namespace mjpegcl::cli
