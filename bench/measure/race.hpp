// Times contenders in alternating rounds, so that a machine whose speed drifts is fair to all.
#pragma once

#include "contenders/contender.hpp"

namespace mjpegcl::bench {

enum class Metric {
  throughput, ///< A sample is a round's frames a second.
  latency,    ///< A sample is a frame's milliseconds, so a third of a round gives many.
  live_load,  ///< Frames come 30 a second; a sample is a round's share of a core.
};

struct Schedule {
  int rounds = 3;
  Seconds round{0.3};
};

/// A contender, warmed up, that goes on through the clip from one round to the next.
class Runner {
public:
  Runner(const Candidate& candidate, Metric metric, Seconds round);

  /// Adds to the series, and returns how many frames that took.
  std::size_t run_round();
  /// Verifies the contender's output, and returns the series.
  Series finish();

  /// Frames a second, as the warm-up or the latest round found them.
  [[nodiscard]] double rate() const { return rate_; }
  Contender& contender() { return *contender_; }

private:
  void warm_up();
  Seconds decode(std::size_t frames);
  /// What lasts about `time`.
  [[nodiscard]] std::size_t frames_for(Seconds time) const;

  Metric metric_;
  Seconds round_;
  std::unique_ptr<Contender> contender_;
  Series series_;
  Spent spent_;
  std::size_t next_frame_ = 0;
  double rate_ = 0;
};

/// A series for each entry. One that cannot do the job, or does it wrong, has no samples.
Race run_race(std::string subject, std::string title, std::span<const Entry> entries, Metric metric,
              const Schedule& schedule);

/// Whether this is the series of a contender that gave wrong pixels.
bool is_wrong(const Series& series);

} // namespace mjpegcl::bench
