#include "commands/commands.hpp"
#include "output/output_file.hpp"
#include "signals.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mjpegcl::cli {
namespace {

/// The packets of all inputs in turn, so that short files share batches.
class Archive {
public:
  Archive(const Settings& settings, std::span<Verdict> verdicts)
      : settings_{settings}, verdicts_{verdicts} {}

  /// It writes an input's name, error and missing frames before it gives a packet of a later one.
  std::optional<Job> next() {
    for (; index_ < verdicts_.size() && !reading_is_stopped(); ++index_) {
      Verdict& verdict = verdicts_[index_];
      try {
        if (!input_) {
          verdict.name = display_name(settings_.inputs[index_]);
          input_.emplace(std::span{settings_.inputs}.subspan(index_, 1), settings_);
        }
        if (auto job = input_->next()) {
          job->origin.input = index_;
          return job;
        }
        verdict.summary.missing = input_->missing_frames();
      } catch (const Error& error) {
        verdict.error = error.what();
      }
      input_.reset();
    }
    return {};
  }

private:
  const Settings& settings_;
  std::span<Verdict> verdicts_;
  std::size_t index_ = 0;
  std::optional<Input> input_;
};

std::string describe(const Verdict& verdict) {
  const Summary& summary = verdict.summary;
  if (summary.frames() == 0 && !verdict.error.empty()) return verdict.error + "\n";
  return fmt::format("{}: {} clean, {} damaged, {} failed\n{}{}", verdict.name, summary.clean,
                     summary.damaged, summary.failed, summary.describe_faults(verdict.name, "  "),
                     verdict.error.empty() ? "" : "  " + verdict.error + "\n");
}

} // namespace

ExitStatus check(Settings settings) {
  // Every block is decoded, and no time goes into colour or into a download.
  settings.decoder.format = PixelFormat::yuv;
  settings.decoder.memory = Memory::device;
  Decoder decoder{settings.decoder};
  std::vector<Verdict> verdicts(settings.inputs.size());
  Archive archive{settings, verdicts};

  Progress progress{true, {}};
  std::size_t told = 0;
  const auto tell_up_to = [&](std::size_t end) {
    for (; told < end && !settings.json; ++told) {
      progress.clear();
      print(describe(verdicts[told]));
    }
  };
  Feed feed{decoder, {.supply = [&] { return archive.next(); }}};
  while (const auto decoded = feed.next()) {
    tell_up_to(decoded->origin.input);
    verdicts[decoded->origin.input].summary.add(*decoded);
    progress.advance();
  }
  if (caught_signal() != 0) return exit_failed;
  progress.clear();
  tell_up_to(verdicts.size());
  if (settings.json) print(to_json_text(verdicts));

  for (const ExitStatus worst : {exit_failed, exit_damaged}) {
    if (std::ranges::count(verdicts, worst, &Verdict::exit_status) != 0) return worst;
  }
  return exit_clean;
}

} // namespace mjpegcl::cli
