// Moves one setting at a time away from the library's defaults.
#include "commands/commands.hpp"
#include "contenders/library.hpp"

#include <fmt/core.h>

#include <cmath>

namespace mjpegcl::bench {
namespace {

struct Knob {
  std::string_view name;
  int Configuration::*chosen;
  int& (*setting)(Options&);
  std::vector<double> factors; ///< To try on the value that the library chose.
};

std::vector<Knob> knobs() {
  return {{"threads",
           &Configuration::threads,
           [](Options& options) -> int& { return options.threads; },
           {0.125, 0.25, 0.5, 0.75}},
          {"batch",
           &Configuration::batch,
           [](Options& options) -> int& { return options.batch; },
           {0.25, 0.5, 2, 4}},
          {"batches in flight",
           &Configuration::batches_in_flight,
           [](Options& options) -> int& { return options.tuning.batches_in_flight; },
           {0.25, 0.5, 1.5, 2}},
          {"work-group size",
           &Configuration::work_group_size,
           [](Options& options) -> int& { return options.tuning.work_group_size; },
           {0.25, 0.5, 1.5}}};
}

std::vector<Candidate> variations(const Clip& clip, const Options& defaults) {
  Decoder decoder{defaults};
  decoder.decode(std::span{clip.packets}.first(1));
  const Configuration chosen = decoder.configuration();

  std::vector<Candidate> candidates;
  for (const Knob& knob : knobs()) {
    std::set<int> values;
    for (const double factor : knob.factors)
      values.insert(std::max(1, static_cast<int>(std::lround(factor * chosen.*knob.chosen))));
    values.erase(chosen.*knob.chosen);
    for (const int value : values) {
      Options options = defaults;
      knob.setting(options) = value;
      candidates.push_back(library_candidate(clip, options));
      candidates.back().name = fmt::format("{} {}", knob.name, value);
      candidates.back().side = Side::peer;
    }
  }
  return candidates;
}

} // namespace

void run_sweep(Session& session) {
  const Schedule& schedule = session.settings().schedule;
  Options defaults = session.settings().decoder;
  defaults.context = session.device().adopted();
  session.for_each_clip([&](const Clip& clip) {
    // All these decoders at once would not fit on the device. So they run one after another, and
    // the defaults take a round between each two.
    Candidate control = library_candidate(clip, defaults);
    control.name = "defaults";
    Runner runner{control, Metric::throughput, schedule.round};
    Race race{clip.name, "sweep, " + job_title(defaults), frames_per_second, {{}}};
    for (const Candidate& candidate : variations(clip, defaults)) {
      runner.run_round();
      race.series.push_back(
          run_race({}, {}, std::vector<Entry>{{candidate}}, Metric::throughput, schedule)
              .series.front());
    }
    Series& chosen = race.series.front() = runner.finish();

    double best = 0;
    for (const Series& series : race.series)
      if (!series.samples.empty()) best = std::max(best, percentile(series.samples, 50));
    chosen.note +=
        fmt::format("; {:.0f} % of the best", 100 * percentile(chosen.samples, 50) / best);
    session.add(race);
  });
}

} // namespace mjpegcl::bench
