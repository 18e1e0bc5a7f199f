#include "report/charts.hpp"

#include "report/table.hpp"

#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace mjpegcl::bench {
namespace {

constexpr double chart_width = 1100;
constexpr double label_width = 260;

/// A chart of rows, each with a label on its left.
class Chart {
public:
  explicit Chart(double row_height) : row_height_{row_height} {}

  void next_row(std::string_view label) {
    ++rows_;
    text(label_width - 8, label, "end");
  }

  void text(double x, std::string_view words, std::string_view style = "") {
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)", x, middle(), style,
                         escaped(words));
  }

  /// Stands on the bottom of the row, which it fills if `height` is 1.
  void box(double x, double width, double height, std::string_view style) {
    const double full = 0.75 * row_height_;
    body_ +=
        fmt::format(R"(<rect x="{:.2f}" y="{:.1f}" width="{:.2f}" height="{:.1f}" class="{}"/>)", x,
                    middle() + full / 2 - height * full, width, height * full, style);
  }

  void error_bar(double left, double right) {
    body_ += fmt::format(R"(<path d="M{0:.1f} {2:.1f}v10m0 -5H{1:.1f}m0 -5v10"/>)", left, right,
                         middle() - 5);
  }

  [[nodiscard]] std::string svg() const {
    return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img">{}</svg>)", chart_width,
                       rows_ * row_height_, body_);
  }

  /// With its own styles and a white ground, so that it can be read on any page.
  [[nodiscard]] std::string svg_file(double width) const {
    constexpr std::string_view style =
        "text{font:13px "
        "system-ui,sans-serif;fill:#1f2328;dominant-baseline:central}.end{text-anchor:end}"
        ".title{font-weight:600}.faint{fill:#59636e}.ours{fill:#2f81f7}.peer{fill:#9aa4af}";
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" viewBox="0 0 {0} {1}" role="img">)"
        R"(<style>{2}</style><rect width="100%" height="100%" fill="#fff"/>{3}</svg>)"
        "\n",
        width, rows_ * row_height_, style, body_);
  }

private:
  [[nodiscard]] double middle() const { return (rows_ - 0.5) * row_height_; }

  double row_height_;
  int rows_ = 0;
  std::string body_;
};

std::string style_of(Stage stage) {
  return fmt::format("stage{}", static_cast<int>(stage));
}

void draw_histogram(Chart& chart, Samples samples, const Summary& summary, std::string_view style) {
  constexpr double left = 880;
  constexpr double bin_width = 5;
  constexpr std::size_t bins = 30;
  const auto counts = histogram(samples, {summary.minimum, summary.p99}, bins);
  const double most = std::ranges::max(counts);
  chart.box(left, bins * bin_width, 1, "track");
  for (std::size_t bin = 0; bin < bins; ++bin)
    if (counts[bin] > 0)
      chart.box(left + bin * bin_width, bin_width - 1, std::max(0.06, counts[bin] / most), style);
  chart.text(left - 5, figure(summary.minimum), "end faint");
  chart.text(left + bins * bin_width + 5, figure(summary.p99), "faint");
}

} // namespace

std::string escaped(std::string_view text) {
  return boost::property_tree::xml_parser::encode_char_entities(std::string{text});
}

std::string race_chart(const Race& race) {
  constexpr double bar_width = 440;
  double longest = 0;
  for (const Series& series : race.series)
    if (!series.samples.empty()) longest = std::max(longest, summarize(series.samples).mean);
  const auto x = [&](double value) {
    return label_width + (longest > 0 ? std::clamp(value / longest, 0.0, 1.1) : 0) * bar_width;
  };

  Chart chart{28};
  chart.next_row("");
  chart.text(label_width,
             fmt::format("{}, mean and 95 % interval; {} is better", race.unit.symbol,
                         race.unit.more_is_better ? "more" : "less"),
             "faint");
  chart.text(880, "samples, least to p99", "faint");
  for (const Series& series : race.series) {
    chart.next_row(label(series));
    if (series.samples.empty()) {
      chart.text(label_width, "no figure", "faint");
      continue;
    }
    const Summary summary = summarize(series.samples);
    const std::string_view style = series.side == Side::ours ? "ours" : "peer";
    const Interval reach = summary.interval.value_or(Interval{summary.mean, summary.mean});
    chart.box(label_width, x(summary.mean) - label_width, 1, style);
    chart.text(x(reach.high) + 6, figure(summary.mean));
    if (!summary.interval) continue;
    chart.error_bar(x(reach.low), x(reach.high));
    draw_histogram(chart, series.samples, summary, style);
  }
  return chart.svg();
}

std::string summary_chart(const Results& results) {
  constexpr double width = 820;
  constexpr double bar_width = 480;
  std::vector<Race> races = results.races;
  std::erase_if(races,
                [](const Race& race) { return race.unit.symbol != frames_per_second.symbol; });
  double most = 0;
  for (Race& race : races) {
    std::erase_if(race.series, [](const Series& series) { return series.samples.empty(); });
    std::ranges::sort(race.series, std::greater{},
                      [](const Series& series) { return percentile(series.samples, 50); });
    if (!race.series.empty()) most = std::max(most, percentile(race.series.front().samples, 50));
  }

  Chart chart{22};
  for (const Race& race : races) {
    chart.next_row("");
    chart.text(10, fmt::format("{}: {}, in frames a second", race.subject, race.title), "title");
    for (const Series& series : race.series) {
      const double rate = percentile(series.samples, 50);
      chart.next_row(label(series));
      chart.box(label_width, rate / most * bar_width, 1,
                series.side == Side::ours ? "ours" : "peer");
      chart.text(label_width + rate / most * bar_width + 6, figure(rate));
    }
  }
  std::map<std::string, std::string> machine{results.machine.begin(), results.machine.end()};
  chart.next_row("");
  chart.text(10, fmt::format("Device: {}. CPU: {}.", machine["device"], machine["cpu"]), "faint");
  return chart.svg_file(width);
}

std::string stage_chart(const Accounting& accounting) {
  constexpr double wall_width = 700;
  Chart chart{22};
  for (const StageAccount& account : accounting.stages) {
    chart.next_row(name(account.stage));
    chart.box(label_width, wall_width, 1, "track");
    chart.box(label_width, std::min(account.busy, 1.0) * wall_width, 1, style_of(account.stage));
    chart.text(label_width + wall_width + 6, fmt::format("{} % busy", figure(100 * account.busy)));
  }
  return chart.svg();
}

std::string timeline_chart(std::span<const StageRun> runs) {
  if (runs.empty()) return "";
  std::map<std::pair<bool, int>, std::vector<StageRun>> tracks;
  const Clock::time_point begin = runs.front().begin;
  Clock::time_point end = begin + std::chrono::nanoseconds{1};
  for (const StageRun& run : runs) {
    tracks[{runs_on_device(run.stage), run.track}].push_back(run);
    end = std::max(end, run.begin + run.duration);
  }
  const auto width = [&](Seconds time) {
    return time / (end - begin) * (chart_width - label_width);
  };

  Chart chart{18};
  for (const auto& [track, its_runs] : tracks) {
    chart.next_row(fmt::format("{} {}", track.first ? "queue" : "thread", track.second));
    chart.box(label_width, width(end - begin), 1, "track");
    for (const StageRun& run : its_runs)
      chart.box(label_width + width(run.begin - begin), width(run.duration), 1,
                style_of(run.stage));
  }
  chart.next_row("");
  chart.text(label_width, "0", "faint");
  chart.text(chart_width, figure(Milliseconds{end - begin}.count()) + " ms", "end faint");
  return chart.svg();
}

} // namespace mjpegcl::bench
