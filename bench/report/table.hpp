// The results as text, for the terminal and the page alike.
#pragma once

#include "measure/comparison.hpp"

namespace mjpegcl::bench {

/// The first column and the last are words; those between are figures.
struct Table {
  using Row = std::vector<std::string>;

  Row header;
  std::vector<Row> rows{};

  /// Leaves out the columns of figures that no row has.
  void drop_empty_columns();
};

/// With three significant digits or, from 1,000 up, all whole ones.
std::string figure(double value);
std::string whole_figure(double value);

/// The name of a series for people. In the JSON, where a baseline finds it, a route has the name of
/// its option.
std::string label(const Series& series);
/// Such as "GPU Huffman".
std::string_view label(Route route);

Table series_table(const Race& race);
/// Ours against each peer, and each series against its own in the baseline.
Table ratio_table(const Race& race, const Baseline& baseline);
/// A row for each race, with its worst ratio, and the worst of those first.
Table ranking_table(std::span<const Race> races);

Table stage_table(const Accounting& accounting);
/// The wall time, the limit and the start-up, a sentence each.
std::vector<std::string> stage_remarks(const Accounting& accounting);

/// In aligned columns.
std::string as_text(const Table& table);

} // namespace mjpegcl::bench
