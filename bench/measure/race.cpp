#include "measure/race.hpp"

#include "measure/resident.hpp"

#include <fmt/core.h>

#include <cmath>
#include <thread>
#include <utility>

namespace mjpegcl::bench {
namespace {

constexpr double live_rate = 30;
constexpr std::string_view wrong_result = "WRONG RESULT: ";

/// Runs `step`. If it throws, the series gets the cause in place of its figures.
bool attempt(Series& series, const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const WrongResult& error) {
    series.note = std::string{wrong_result} + error.what();
  } catch (const std::exception& error) {
    series.note = error.what();
  }
  return false;
}

/// An entry while the race is on.
struct Entrant {
  Series series;
  std::unique_ptr<Runner> runner{}; ///< Null once it is out.
  std::string setback{};
};

Entrant fastest(const Entry& entry, Metric metric, Seconds round) {
  Entrant entrant{{entry.front().name, entry.front().side}};
  for (const Candidate& candidate : entry) {
    const bool ran = attempt(entrant.series, [&] {
      auto runner = std::make_unique<Runner>(candidate, metric, round);
      if (entrant.runner && runner->rate() <= entrant.runner->rate()) return;
      entrant.runner = std::move(runner);
      entrant.series.name = candidate.name;
    });
    if (!ran)
      entrant.setback =
          fmt::format("a setup of {} failed: {}", candidate.name, entrant.series.note);
  }
  return entrant;
}

Unit unit_of(Metric metric) {
  return metric == Metric::throughput ? frames_per_second
         : metric == Metric::latency  ? milliseconds
                                      : percent_of_core;
}

} // namespace

Runner::Runner(const Candidate& candidate, Metric metric, Seconds round)
    : metric_{metric}, round_{round}, series_{candidate.name, candidate.side} {
  const Seconds making = wall_time_of([&] { contender_ = candidate.make(); });
  if (contender_->starts_cold()) return;
  series_.startup = making + decode(contender_->granule());
  warm_up();
}

void Runner::warm_up() {
  if (metric_ != Metric::throughput) {
    std::vector<double> rates;
    for (Seconds time{}; rates.size() < 3 || time < round_ / 10;) {
      const Seconds frame_time = decode(1);
      rates.push_back(Seconds{1} / frame_time);
      time += frame_time;
    }
    rate_ = percentile(rates, 50);
    return;
  }
  // Pools grow with the work, and a run that grows them is slow. So go on until a run of some
  // length has needed no more memory, and was about as fast as the one before.
  constexpr int max_runs = 20;
  constexpr double settled = 1.25;
  const Seconds length = round_ / 5;
  const auto megabytes_held = [&] {
    return 1e-6 * contender_->setup().peak_memory + resident_megabytes();
  };
  for (int run = 0; run < max_runs; ++run) {
    const double memory = megabytes_held();
    const std::size_t frames = frames_for(length);
    const Seconds time = decode(frames);
    const double before = std::exchange(rate_, frames / time.count());
    const bool grew = megabytes_held() > memory + 1;
    const bool steady = time > length / 2 && rate_ < settled * before && before < settled * rate_;
    // A slow contender's shortest run is warm-up enough.
    if (!grew && (steady || (run == 0 && time > round_ / 2))) return;
  }
}

Seconds Runner::decode(std::size_t frames) {
  const std::size_t first = std::exchange(next_frame_, next_frame_ + frames);
  return wall_time_of([&] { contender_->decode(first, frames); });
}

std::size_t Runner::frames_for(Seconds time) const {
  const std::size_t granule = contender_->granule();
  const auto granules = static_cast<std::size_t>(std::lround(rate_ * time.count() / granule));
  // With fewer than these, a pipeline shows only how it fills and drains.
  const Setup setup = contender_->setup();
  const std::size_t least = std::size_t{3} * setup.batch * setup.batches_in_flight;
  return std::max({granules, least / granule, std::size_t{1}}) * granule;
}

std::size_t Runner::run_round() {
  const std::size_t first = next_frame_;
  std::vector<double>& samples = series_.samples;
  const Clock::time_point begin = Clock::now();
  const Spent spent = time_of([&] {
    if (metric_ == Metric::throughput) {
      // Threads that start together overlap their phases only from their second batch on.
      const std::size_t least = contender_->granule() * (contender_->starts_cold() ? 1 : 2);
      const std::size_t frames = std::max(frames_for(round_), least);
      rate_ = frames / decode(frames).count();
      samples.push_back(rate_ * contender_->share_done());
      return;
    }
    do {
      const Milliseconds frame_time = decode(1);
      if (metric_ == Metric::latency)
        samples.push_back(frame_time.count());
      else
        std::this_thread::sleep_until(begin + Seconds{(next_frame_ - first) / live_rate});
    } while (Clock::now() - begin < (metric_ == Metric::live_load ? round_ : round_ / 3));
  });
  if (metric_ == Metric::live_load) samples.push_back(100 * spent.cores());
  spent_ += spent;
  return next_frame_ - first;
}

Series Runner::finish() {
  series_.setup = contender_->setup();
  series_.cores = spent_.cores();
  series_.note = contender_->verify();
  if (metric_ == Metric::live_load && rate_ < live_rate)
    series_.note += "; too slow for a live stream";
  return series_;
}

Race run_race(std::string subject, std::string title, std::span<const Entry> entries, Metric metric,
              const Schedule& schedule) {
  std::vector<Entrant> entrants;
  for (const Entry& entry : entries) entrants.push_back(fastest(entry, metric, schedule.round));

  for (int round = 0; round < schedule.rounds; ++round)
    for (Entrant& entrant : entrants)
      if (entrant.runner && !attempt(entrant.series, [&] { entrant.runner->run_round(); }))
        entrant.runner.reset();

  Race race{std::move(subject), std::move(title), unit_of(metric)};
  for (Entrant& entrant : entrants) {
    if (entrant.runner &&
        attempt(entrant.series, [&] { entrant.series = entrant.runner->finish(); }))
      entrant.series.setback = entrant.setback;
    race.series.push_back(entrant.series);
  }
  return race;
}

bool is_wrong(const Series& series) {
  return series.note.starts_with(wrong_result);
}

} // namespace mjpegcl::bench
