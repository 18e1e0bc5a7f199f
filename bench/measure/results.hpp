// What every command of the benchmark measures, and what every kind of report shows.
#pragma once

#include "measure/clock.hpp"
#include "measure/statistics.hpp"

#include <mjpegcl/profile.hpp>

#include <map>
#include <string>

namespace mjpegcl::bench {

struct Unit {
  std::string_view symbol;
  bool more_is_better = true;
  std::string_view advantage =
      "times as fast"; ///< The heading for a ratio, of which more is better.
};

inline constexpr Unit frames_per_second{"frames/s", true};
inline constexpr Unit gigabytes_per_second{"GB/s", true};
inline constexpr Unit milliseconds{"ms", false};
inline constexpr Unit megabytes{"MB", false, "times less memory"};
inline constexpr Unit percent_of_core{"% of a core", false, "times less CPU"};

/// Each series of ours is set against each peer's in the same race.
enum class Side { ours, peer };

/// How a decoder ran. Zero where it has no such thing.
struct Setup {
  int threads = 0;
  int batch = 0;
  int batches_in_flight = 0;
  std::size_t peak_memory = 0; ///< Bytes.
};

/// Every sample of one thing.
struct Series {
  std::string name;
  Side side = Side::ours;
  std::vector<double> samples{}; ///< Empty if there is no figure; `note` then says why.
  std::string note{};
  std::string setback{}; ///< Names a candidate that failed, and might have been the faster.
  Setup setup{};
  std::optional<double> cores{};    ///< CPU time over wall time.
  std::optional<Seconds> startup{}; ///< From nothing to the first frame.
};

/// Series that were measured side by side.
struct Race {
  std::string subject; ///< Such as a clip's name.
  std::string title;   ///< Such as "rgb24 to device memory".
  Unit unit;
  std::vector<Series> series{};
};

/// Where the time of one stage went, over a profiled round.
struct StageAccount {
  Stage stage = Stage::parse;
  std::size_t runs = 0;
  Seconds time{}; ///< Of all its runs, added up.
  /// The share of the wall time in which it ran; for a CPU stage, of all the threads' time.
  double busy = 0;
  std::size_t bytes = 0;
  std::optional<Seconds> alone{};    ///< For one frame, with no other batch on the device.
  std::optional<double> link_rate{}; ///< Bytes a second, in its direction.
};

struct Accounting {
  std::string subject{};
  std::string title{};
  Setup setup{};
  std::size_t frames = 0;
  Seconds wall{};
  std::vector<StageAccount> stages{};
  std::string limit{}; ///< Names what holds the rate back.
  std::vector<std::pair<Stage, Seconds>> startup{};
  std::vector<StageRun> timeline{}; ///< From the middle of the round.
};

using Facts = std::vector<std::pair<std::string, std::string>>;

struct Results {
  std::vector<std::vector<std::string>> verdicts{}; ///< A few sentences on each clip.
  Facts machine{};
  Facts subjects{}; ///< A description of each clip.
  std::vector<Race> races{};
  std::vector<Accounting> accountings{};
  bool ranked = false; ///< The races are many, and reports sum them up with the worst ratio first.
};

} // namespace mjpegcl::bench
