#include "measure/accounting.hpp"

#include "contenders/library.hpp"
#include "measure/race.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mjpegcl::bench {
namespace {

/// What a stage competes for with others.
std::string_view resource_of(Stage stage) {
  if (stage == Stage::upload) return "the upload";
  if (stage == Stage::download) return "the download";
  return runs_on_device(stage) ? "the kernels" : "the CPU threads";
}

/// Device commands overlap on one resource, so they count for the time in which any of them ran.
/// `runs` are of one resource, in the order of their beginnings.
double busy_share(const std::vector<StageRun>& runs, const Accounting& accounting) {
  const bool on_device = runs_on_device(runs.front().stage);
  Seconds busy{};
  Clock::time_point covered = runs.front().begin;
  for (const StageRun& run : runs) {
    const Clock::time_point end = std::max(covered, run.begin + run.duration);
    busy += on_device ? end - std::max(covered, run.begin) : run.duration;
    covered = end;
  }
  return busy / accounting.wall / (on_device ? 1 : accounting.setup.threads);
}

template <class Key>
auto group_by(std::span<const StageRun> runs, Key key) {
  std::map<decltype(key(Stage{})), std::vector<StageRun>> groups;
  for (const StageRun& run : runs) groups[key(run.stage)].push_back(run);
  return groups;
}

std::string name_limit(std::span<const StageRun> runs, const Accounting& accounting) {
  std::pair<double, std::string_view> busiest;
  for (const auto& [resource, its_runs] : group_by(runs, resource_of))
    busiest = std::max(busiest, {busy_share(its_runs, accounting), resource});
  const auto [share, resource] = busiest;

  std::vector<StageAccount> rivals = accounting.stages;
  std::erase_if(rivals,
                [&](const auto& rival) { return resource_of(rival.stage) != busiest.second; });
  std::string text = fmt::format("{}, busy {:.0f} % of the time", resource, 100 * share);
  const auto own_time = [&](const StageAccount& account) {
    return account.alone.value_or(account.time / accounting.frames);
  };
  if (rivals.size() > 1)
    text += fmt::format(", most of all with the stage '{}'",
                        name(std::ranges::max(rivals, {}, own_time).stage));
  constexpr double saturated = 0.7;
  return share >= saturated ? text : "the waiting between stages; the busiest part is " + text;
}

/// One round of a decoder with the profile on.
struct Profiled {
  Accounting accounting{}; ///< Its frames, wall time and setup.
  std::vector<StageRun> warm_up{};
  std::vector<StageRun> runs{};
};

Profiled profile_round(const Clip& clip, const Options& options, Seconds round) {
  Runner runner{library_candidate(clip, options), Metric::throughput, round};
  Decoder& decoder = dynamic_cast<LibraryContender&>(runner.contender()).decoder();
  Profiled profiled{.warm_up = decoder.take_profile()};
  Accounting& accounting = profiled.accounting;
  accounting.wall = wall_time_of([&] { accounting.frames = runner.run_round(); });
  accounting.setup = runner.contender().setup();
  profiled.runs = decoder.take_profile();
  return profiled;
}

Seconds total_time(std::span<const StageRun> runs, Stage stage) {
  Seconds time{};
  for (const StageRun& run : runs)
    if (run.stage == stage) time += run.duration;
  return time;
}

} // namespace

void tally_stages(std::span<const StageRun> all_runs, const std::map<Stage, Seconds>& alone,
                  Accounting& accounting) {
  std::vector<StageRun> runs{all_runs.begin(), all_runs.end()};
  std::erase_if(runs, [](const StageRun& run) { return is_startup(run.stage); });
  if (runs.empty()) return;
  std::ranges::sort(runs, {}, &StageRun::begin);

  for (const auto& [stage, its_runs] : group_by(runs, [](Stage same) { return same; })) {
    StageAccount account{stage, its_runs.size(), total_time(its_runs, stage),
                         busy_share(its_runs, accounting)};
    for (const StageRun& run : its_runs) account.bytes += run.bytes;
    if (alone.contains(stage)) account.alone = alone.at(stage);
    accounting.stages.push_back(account);
  }
  accounting.limit = name_limit(runs, accounting);

  const std::ptrdiff_t shown = std::min<std::ptrdiff_t>(std::ssize(runs), 2000);
  const auto first = runs.begin() + (std::ssize(runs) - shown) / 2;
  accounting.timeline.assign(first, first + shown);
}

Accounting account_for(const Clip& clip, Options options, Seconds round, const Device& device,
                       const std::optional<LinkRates>& link) {
  options.profile = true;
  options.context = device.adopted();
  auto [accounting, warm_up, runs] = profile_round(clip, options, round);
  accounting.startup = {{Stage::open_device, device.time_to_open()}};
  for (const Stage stage : {Stage::build_kernels, Stage::allocate})
    accounting.startup.emplace_back(stage, total_time(warm_up, stage));

  // Kernels of different batches share the device, and each one's event takes in the others' work.
  options.batch = accounting.setup.batch;
  options.tuning.batches_in_flight = 1;
  const Profiled serial = profile_round(clip, options, round / 2);
  std::map<Stage, Seconds> alone;
  for (const StageRun& run : serial.runs)
    alone[run.stage] += Seconds{run.duration} / serial.accounting.frames;

  tally_stages(runs, alone, accounting);
  for (StageAccount& account : accounting.stages) {
    if (link && account.stage == Stage::upload) account.link_rate = link->upload;
    if (link && account.stage == Stage::download) account.link_rate = link->download;
  }
  return accounting;
}

} // namespace mjpegcl::bench
