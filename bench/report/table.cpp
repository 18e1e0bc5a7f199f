#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mjpegcl::bench {
namespace {

std::string figure(const std::optional<double>& value) {
  return value ? bench::figure(*value) : "";
}

std::string figure(const std::optional<Interval>& interval) {
  return interval
             ? fmt::format("{} to {}", bench::figure(interval->low), bench::figure(interval->high))
             : "";
}

std::string count(std::size_t value) {
  return value == 0 ? "" : std::to_string(value);
}

template <class Duration>
std::string figure_in(const std::optional<Seconds>& time) {
  return time ? bench::figure(Duration{*time}.count()) : "";
}

Table::Row comparison_cells(const Comparison& comparison) {
  const auto& [value, interval, p_value] = comparison.ratio;
  return {label(*comparison.series), bench::figure(value), figure(interval),
          !p_value          ? ""
          : *p_value < 1e-4 ? "<0.0001"
                            : fmt::format("{:.1g}", *p_value),
          comparison.peer != nullptr ? label(*comparison.peer) : "itself in the baseline"};
}

std::string setback(const Series& series) {
  return series.setback.empty() ? "" : fmt::format(" ({})", series.setback);
}

std::string median(const Series& series) {
  return bench::figure(percentile(series.samples, 50));
}

} // namespace

void Table::drop_empty_columns() {
  for (auto column = std::ssize(header) - 2; column > 0; --column) {
    if (std::ranges::any_of(rows, [&](const Row& row) { return !row[column].empty(); })) continue;
    header.erase(header.begin() + column);
    for (Row& row : rows) row.erase(row.begin() + column);
  }
}

std::string figure(double value) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{}", value);
  const int decimals = std::max(0, 2 - static_cast<int>(std::floor(std::log10(std::abs(value)))));
  if (decimals > 0) return fmt::format("{:.{}f}", value, decimals);
  return whole_figure(value);
}

std::string_view label(Route route) {
  return route == Route::device ? "GPU Huffman"
         : route == Route::host ? "CPU Huffman"
                                : "libjpeg route";
}

std::string label(const Series& series) {
  for (const Route route : {Route::device, Route::host, Route::libjpeg}) {
    if (series.name == fmt::format("mjpegcl {}", name(route)))
      return fmt::format("mjpegcl ({})", label(route));
  }
  return series.name;
}

std::string whole_figure(double value) {
  return fmt::format("{}{}", value < 0 ? "-" : "",
                     fmt::group_digits(static_cast<std::uint64_t>(std::llround(std::abs(value)))));
}

Table series_table(const Race& race) {
  Table table{{std::string{race.unit.symbol}, "median", "mean", "95 % interval", "std dev", "p99",
               "max", "samples", "threads", "batch", "in flight", "cores", "peak MB", "start ms",
               ""}};
  for (const Series& series : race.series) {
    Table::Row row{label(series)};
    if (!series.samples.empty()) {
      const Summary summary = summarize(series.samples);
      const Setup& setup = series.setup;
      const bool has_tail = !race.unit.more_is_better && series.samples.size() > 1;
      row = {label(series),
             figure(summary.median),
             summary.deviation ? figure(summary.mean) : "",
             figure(summary.interval),
             figure(summary.deviation),
             has_tail ? figure(summary.p99) : "",
             has_tail ? figure(summary.maximum) : "",
             count(series.samples.size()),
             count(setup.threads),
             count(setup.batch),
             count(setup.batches_in_flight),
             figure(series.cores),
             setup.peak_memory > 0 ? figure(1e-6 * setup.peak_memory) : "",
             figure_in<Milliseconds>(series.startup)};
    }
    row.resize(table.header.size() - 1);
    row.push_back(series.note + setback(series));
    table.rows.push_back(row);
  }
  table.drop_empty_columns();
  return table;
}

Table ratio_table(const Race& race, const Baseline& baseline) {
  Table table{{"", std::string{race.unit.advantage}, "95 % interval", "p-value", "compared with"}};
  for (const Comparison& comparison : comparisons_in(race, baseline))
    table.rows.push_back(comparison_cells(comparison));
  table.drop_empty_columns();
  return table;
}

Table ranking_table(std::span<const Race> races) {
  Table table{
      {"case", "ours", "the peer's", "times as fast", "95 % interval", "p-value", "compared with"}};
  std::multimap<double, Table::Row> ranked;
  for (const Race& race : races) {
    const std::string name = fmt::format("{}: {}", race.subject, race.title);
    const Series& first = race.series.front();
    if (const std::vector<Comparison> comparisons = comparisons_in(race); !comparisons.empty()) {
      const Comparison worst =
          std::ranges::min(comparisons, {}, [](const Comparison& one) { return one.ratio.value; });
      Table::Row row = comparison_cells(worst);
      row.front() = name;
      row.back() += setback(*worst.peer);
      row.insert(row.begin() + 1, {median(*worst.series), median(*worst.peer)});
      ranked.emplace(worst.ratio.value, row);
    } else if (first.samples.empty()) {
      ranked.insert({0, {name, "", "", "", "", "", first.note}});
    } else {
      ranked.insert({HUGE_VAL, {name, median(first), "", "", "", "", "no peer"}});
    }
  }
  for (const auto& [ratio, row] : ranked) table.rows.push_back(row);
  table.drop_empty_columns();
  return table;
}

Table stage_table(const Accounting& accounting) {
  Table table{
      {"stage", "us a frame", "alone", "busy %", "runs", "kB a frame", "GB/s", "% of link", "on"}};
  for (const StageAccount& account : accounting.stages) {
    // Transfers on several queues may share the link, so their times do not add up.
    const double rate = account.bytes / (account.busy * accounting.wall.count());
    const bool moves = account.bytes > 0;
    table.rows.push_back({std::string{name(account.stage)},
                          figure_in<Microseconds>(account.time / accounting.frames),
                          figure_in<Microseconds>(account.alone), figure(100 * account.busy),
                          count(account.runs),
                          moves ? figure(1e-3 * account.bytes / accounting.frames) : "",
                          moves ? figure(1e-9 * rate) : "",
                          account.link_rate ? figure(100 * rate / *account.link_rate) : "",
                          runs_on_device(account.stage) ? "device" : "CPU threads"});
  }
  table.drop_empty_columns();
  return table;
}

std::vector<std::string> stage_remarks(const Accounting& accounting) {
  std::vector<std::string> startup;
  startup.reserve(accounting.startup.size());
  for (const auto& [stage, time] : accounting.startup)
    startup.push_back(fmt::format("{} {} ms", name(stage), figure_in<Milliseconds>(time)));
  const Setup& setup = accounting.setup;
  return {fmt::format("Wall time: {} us a frame over {} frames, with {} threads and {} batches of "
                      "up to {} in flight.",
                      figure_in<Microseconds>(accounting.wall / accounting.frames),
                      accounting.frames, setup.threads, setup.batches_in_flight, setup.batch),
          fmt::format("Limit: {}.", accounting.limit),
          fmt::format("Start-up: {}.", fmt::join(startup, ", "))};
}

std::string as_text(const Table& table) {
  if (table.rows.empty()) return "";
  std::vector<Table::Row> rows{table.header};
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  std::vector<std::size_t> widths(table.header.size());
  for (const Table::Row& row : rows)
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());

  std::string text;
  for (const Table::Row& row : rows) {
    text += fmt::format("  {:<{}}", row.front(), widths.front());
    for (std::size_t column = 1; column + 1 < row.size(); ++column)
      text += fmt::format("  {:>{}}", row[column], widths[column]);
    text += row.back().empty() ? "\n" : fmt::format("  {}\n", row.back());
  }
  return text;
}

} // namespace mjpegcl::bench
