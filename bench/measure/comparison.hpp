#pragma once

#include "measure/results.hpp"

#include <map>
#include <tuple>

namespace mjpegcl::bench {

/// The samples of an earlier run, by the race's subject and title and the series' name.
using Baseline = std::map<std::tuple<std::string, std::string, std::string>, std::vector<double>>;

/// How many times as good a series is as a peer's, or as its own in the baseline.
struct Comparison {
  const Series* series = nullptr;
  const Series* peer = nullptr; ///< Null for the baseline.
  Ratio ratio{};
};

/// Each series of ours against each peer's, then each series against its baseline.
inline std::vector<Comparison> comparisons_in(const Race& race, const Baseline& baseline = {}) {
  std::vector<Comparison> comparisons;
  const auto add = [&](const Series& series, const Series* peer, Samples other) {
    if (const auto advantage =
            race.unit.more_is_better ? ratio(series.samples, other) : ratio(other, series.samples))
      comparisons.push_back({&series, peer, *advantage});
  };
  for (const Series& ours : race.series)
    for (const Series& peer : race.series)
      if (ours.side == Side::ours && peer.side == Side::peer) add(ours, &peer, peer.samples);
  for (const Series& series : race.series)
    if (const auto old = baseline.find({race.subject, race.title, series.name});
        old != baseline.end())
      add(series, nullptr, old->second);
  return comparisons;
}

} // namespace mjpegcl::bench
