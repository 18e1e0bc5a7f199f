#include "report/verdict.hpp"

#include "report/table.hpp"

#include <fmt/core.h>

#include <cmath>

namespace mjpegcl::bench {
namespace {

double rate(const Series& series) {
  return percentile(series.samples, 50);
}

/// Null if none that is wanted has a figure.
template <class Predicate>
const Series* fastest(const std::optional<Outcome>& outcome, Predicate is_wanted) {
  const Series* best = nullptr;
  if (!outcome) return best;
  for (const Series& series : outcome->race.series) {
    if (series.samples.empty() || !is_wanted(series)) continue;
    if (best == nullptr || rate(series) > rate(*best)) best = &series;
  }
  return best;
}

const Series* winner(const std::optional<Outcome>& outcome) {
  return fastest(outcome, [](const Series& /*any*/) { return true; });
}

bool needs_no_device(const Series& series) {
  return series.name.find("libjpeg") != std::string::npos;
}

/// Such as "4.0 times as fast as libjpeg-turbo". Empty if the other side did not run.
std::string lead(const Series& first, const std::optional<Outcome>& outcome) {
  const Series* rival =
      fastest(outcome, [&](const Series& other) { return other.side != first.side; });
  if (rival == nullptr) return "";
  return fmt::format(", which is {:.1f} times as fast as {}", rate(first) / rate(*rival),
                     label(*rival));
}

/// The GPU pays once the time that it saves on each frame has made up for its start.
std::string break_even(const Findings& findings) {
  if (!findings.gpu_opening) return "There is no GPU here.";
  const Series* on_cpu = fastest(findings.to_host, needs_no_device);
  const Series* on_gpu = fastest(findings.to_host, [](const Series& series) {
    return series.side == Side::ours && !needs_no_device(series);
  });
  if (on_cpu == nullptr || on_gpu == nullptr) return "";
  if (rate(*on_gpu) <= rate(*on_cpu))
    return "For frames in host memory, the GPU does not pay at any length.";
  const Seconds start = *findings.gpu_opening + on_gpu->startup.value_or(Seconds{});
  const double frames = std::max(start.count() / (1 / rate(*on_cpu) - 1 / rate(*on_gpu)), 1.0);
  const double step = std::pow(10, std::max(std::floor(std::log10(frames)) - 1, 0.0));
  return fmt::format("The GPU takes {:.1f} s to start, so for frames in host memory it pays from "
                     "about {} frames on.",
                     start.count(), whole_figure(std::round(frames / step) * step));
}

} // namespace

std::vector<std::string> verdict(const Findings& findings) {
  const Series* to_device = winner(findings.to_device);
  const Series* to_host = winner(findings.to_host);
  const bool device_wins =
      to_device != nullptr && (to_host == nullptr || rate(*to_device) > rate(*to_host));
  const Series* best = device_wins ? to_device : to_host;
  if (best == nullptr) return {};
  const std::optional<Outcome>& outcome = device_wins ? findings.to_device : findings.to_host;

  std::vector<std::string> sentences{fmt::format(
      "The fastest way to decode {} on this machine is {}, with the frames {}: {} frames a "
      "second{}.",
      findings.clip, label(*best), device_wins ? "left in device memory" : "in host memory",
      figure(rate(*best)), lead(*best, outcome))};
  if (const auto& limits = outcome.value().limits; limits.contains(best->name)) {
    sentences.push_back(fmt::format("What limits it is {}.", limits.at(best->name)));
  }
  if (device_wins && to_host != nullptr) {
    sentences.push_back(fmt::format("To host memory the fastest is {}: {} frames a second{}.",
                                    label(*to_host), figure(rate(*to_host)),
                                    lead(*to_host, findings.to_host)));
  }
  if (std::string sentence = break_even(findings); !sentence.empty())
    sentences.push_back(std::move(sentence));
  return sentences;
}

} // namespace mjpegcl::bench
