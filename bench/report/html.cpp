#include "report/html.hpp"

#include "report/charts.hpp"

#include <fmt/core.h>

namespace mjpegcl::bench {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>mjpegcl benchmark</title>
<style>
:root { color-scheme: light dark; --faint: #7d8590; --track: #8882 }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em; border-bottom: 1px solid var(--track) }
h3 { margin: 1.8em 0 .4em }
p { margin: .3em 0 }
.verdict { font-size: 17px; margin: 1em 0; padding-left: 1em; border-left: 4px solid #2f81f7 }
table { display: block; overflow-x: auto; border-collapse: collapse; margin: .8em 0; font-size: 13px }
th, td { padding: 2px 7px; text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
th { color: var(--faint); font-weight: normal; border-bottom: 1px solid var(--track) }
tr > :first-child, tr > :last-child { text-align: left }
td:last-child { white-space: normal }
svg { display: block; margin: .8em 0 }
text { font-size: 13px; fill: currentColor; dominant-baseline: central }
path { stroke: currentColor; fill: none }
.end { text-anchor: end } .faint { fill: var(--faint) } .track { fill: var(--track) }
.ours { fill: #2f81f7 } .peer { fill: #9aa4af }
.stage0 { fill: #9c755f } .stage1 { fill: #edc948 } .stage2 { fill: #f28e2b }
.stage3 { fill: #79706e } .stage4 { fill: #bab0ac } .stage5 { fill: #4e79a7 }
.stage6 { fill: #59a14f } .stage7 { fill: #e15759 } .stage8 { fill: #8cd17d }
.stage9 { fill: #ff9da7 } .stage10 { fill: #b07aa1 } .stage11 { fill: #76b7b2 }
.stage12 { fill: #d4a6c8 } .stage13 { fill: #499894 } .stage14 { fill: #a0cbe8 }
</style>
<h1>mjpegcl benchmark</h1>
)";

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string row(std::string_view cell_tag, const Table::Row& cells) {
  std::string html = "<tr>";
  for (const std::string& cell : cells) html += element(cell_tag, cell);
  return html + "</tr>\n";
}

std::string table(const Table& source) {
  if (source.rows.empty()) return "";
  std::string html = "<table>" + row("th", source.header);
  for (const Table::Row& cells : source.rows) html += row("td", cells);
  return html + "</table>\n";
}

std::string section(const Race& race, const Baseline& baseline) {
  return element("h3", race.title) + race_chart(race) + table(series_table(race)) +
         table(ratio_table(race, baseline));
}

std::string section(const Accounting& accounting) {
  std::string html = element("h3", accounting.title);
  for (const std::string& remark : stage_remarks(accounting)) html += element("p", remark);
  return html + stage_chart(accounting) + timeline_chart(accounting.timeline) +
         table(stage_table(accounting));
}

} // namespace

std::string as_html(const Results& results, const Baseline& baseline) {
  std::string html{head};
  for (const std::vector<std::string>& sentences : results.verdicts) {
    html += "<div class=\"verdict\">";
    for (const std::string& sentence : sentences) html += element("p", sentence);
    html += "</div>\n";
  }
  if (results.ranked) html += element("h2", "Worst first") + table(ranking_table(results.races));

  for (const auto& [subject, description] : results.subjects) {
    html += element("h2", subject) + element("p", description);
    for (const Race& race : results.races)
      if (race.subject == subject) html += section(race, baseline);
    for (const Accounting& accounting : results.accountings)
      if (accounting.subject == subject) html += section(accounting);
  }
  html += element("h2", "The machine") + "<table>";
  for (const auto& [key, value] : results.machine) html += row("td", {key, value});
  return html + "</table>\n</html>\n";
}

} // namespace mjpegcl::bench
