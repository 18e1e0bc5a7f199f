#include "commands/archive.hpp"
#include "commands/commands.hpp"
#include "output/output_file.hpp"
#include "signals.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mjpegcl::cli {
namespace {

using Kind = ArchiveItem::Kind;

/// Reads the packets of all items as one stream, so that short files share batches.
class ArchiveInput {
public:
  ArchiveInput(const Settings& settings, std::span<const ArchiveItem> items,
               std::span<Verdict> verdicts)
      : settings_{settings}, items_{items}, verdicts_{verdicts} {}

  /// If an item cannot be read, its verdict gets the reason before any packet of a later item is
  /// returned.
  std::optional<InputPacket> next() {
    for (; index_ < items_.size() && !reading_is_stopped(); ++index_) {
      const ArchiveItem& item = items_[index_];
      try {
        if (!input_ && !item.inputs.empty()) input_.emplace(item.inputs, settings_);
        if (auto selected = input_ ? input_->next() : std::nullopt) {
          selected->origin.input = index_;
          return selected;
        }
      } catch (const Error& error) {
        note(item, error);
      }
      input_.reset();
    }
    return {};
  }

private:
  void note(const ArchiveItem& item, const Error& error) {
    Verdict& verdict = verdicts_[index_];
    std::string_view message = error.what();
    if (item.kind == Kind::video && error.code() == ErrorCode::unsupported) {
      if (message.starts_with(item.name + ": ")) message.remove_prefix(item.name.size() + 2);
      verdict.passed_over = message;
    } else {
      verdict.error = message;
    }
  }

  const Settings& settings_;
  std::span<const ArchiveItem> items_;
  std::span<Verdict> verdicts_;
  std::size_t index_ = 0;
  std::optional<Input> input_;
};

Verdict first_verdict(const ArchiveItem& item, const Settings& settings) {
  return {.name = item.name,
          .summary = {.lists_all_faults = settings.lists_all_faults},
          .error = item.kind == Kind::unreadable ? item.cause : "",
          .passed_over = item.kind == Kind::other ? item.cause : ""};
}

std::string describe(const Verdict& verdict) {
  const Summary& summary = verdict.summary;
  if (!verdict.passed_over.empty())
    return fmt::format("{}: passed over: {}\n", verdict.name, verdict.passed_over);
  if (summary.frames() + summary.missing == 0 && !verdict.error.empty())
    return verdict.error + "\n";
  return fmt::format("{}: {} clean, {} damaged, {} failed{}\n{}{}", verdict.name, summary.clean,
                     summary.damaged, summary.failed, summary.describe_missing(),
                     summary.describe_faults(verdict.name, "  "),
                     verdict.error.empty() ? "" : "  " + verdict.error + "\n");
}

} // namespace

ExitStatus check(Settings settings) {
  decode_for_status_only(settings.decoder);
  Decoder decoder{settings.decoder};
  settings.reader.allocate = [&](std::size_t bytes) { return decoder.allocate_for_packets(bytes); };
  const std::vector<ArchiveItem> items = walk_archive(settings.inputs);
  std::vector<Verdict> verdicts;
  verdicts.reserve(items.size());
  for (const ArchiveItem& item : items) verdicts.push_back(first_verdict(item, settings));
  ArchiveInput archive{settings, items, verdicts};

  Progress progress{true, {}};
  std::size_t printed = 0;
  const auto print_verdicts_up_to = [&](std::size_t end) {
    for (; printed < end && !settings.json; ++printed) {
      progress.clear();
      print(describe(verdicts[printed]));
    }
  };
  Feed feed{decoder, {.supply = [&] { return archive.next(); }}};
  while (const auto decoded = feed.next()) {
    print_verdicts_up_to(decoded->origin.input);
    verdicts[decoded->origin.input].summary.add(*decoded);
    progress.advance();
  }
  if (caught_signal() != 0) return exit_failed;
  progress.clear();
  print_verdicts_up_to(verdicts.size());
  if (settings.json) print(to_json_text(verdicts));

  const auto is_passed_over = [](const Verdict& verdict) { return !verdict.passed_over.empty(); };
  if (std::ranges::all_of(verdicts, is_passed_over))
    throw std::runtime_error{"there is no Motion JPEG to check"};
  for (const ExitStatus worst : {exit_failed, exit_damaged}) {
    if (std::ranges::count(verdicts, worst, &Verdict::exit_status) != 0) return worst;
  }
  return exit_clean;
}

} // namespace mjpegcl::cli
