#include "report/charts.hpp"
#include "report/html.hpp"
#include "report/json.hpp"

#include <gmock/gmock.h>

namespace mjpegcl::bench {
namespace {

using testing::HasSubstr;
using testing::Not;

Race race(const std::string& subject, Unit unit, double ours, double peer) {
  return {subject,
          "job",
          unit,
          {{"ours", Side::ours, {ours, ours * 1.1}}, {"peer", Side::peer, {peer, peer * 1.1}}}};
}

TEST(Report, ARatioAboveOneIsAlwaysBetter) {
  EXPECT_DOUBLE_EQ(comparisons_in(race("", frames_per_second, 40, 10)).at(0).ratio.value, 4);
  EXPECT_DOUBLE_EQ(comparisons_in(race("", milliseconds, 40, 10)).at(0).ratio.value, 0.25);
}

TEST(Report, SavedJsonServesAsABaseline) {
  const Baseline baseline =
      parse_baseline(as_json({.races = {race("clip", frames_per_second, 10, 1)}}, {}));
  EXPECT_THAT(as_text(ratio_table(race("clip", frames_per_second, 30, 1), baseline)),
              testing::ContainsRegex("ours +3.00[^\n]*itself in the baseline"));
  EXPECT_EQ(comparisons_in(race("another clip", frames_per_second, 30, 1), baseline).size(), 1);
}

TEST(Report, RefusesOtherJson) {
  for (const char* text :
       {"", "[]", R"({"races": []})", R"({"format": "mjpegcl-bench", "version": 2, "races": []})"})
    EXPECT_THROW(parse_baseline(text), std::runtime_error) << text;
}

TEST(Report, NamesStayText) {
  const std::string name = "<script>\"&\xFF";
  const Results results{
      .verdicts = {{name}},
      .machine = {{"device", name}},
      .subjects = {{name, name}},
      .races = {{name, name, milliseconds, {{name, Side::ours, {1, 2}, name}}}},
      .accountings = {{.subject = name, .title = name, .frames = 1, .limit = name}},
      .ranked = true};
  const std::string html = as_html(results, {});
  EXPECT_THAT(html, Not(HasSubstr("<script")));
  EXPECT_THAT(html, HasSubstr("&lt;script&gt;&quot;&amp;"));
  EXPECT_THAT(summary_chart({.machine = results.machine,
                             .races = {{name, name, frames_per_second, results.races[0].series}}}),
              Not(HasSubstr("<script")));
  EXPECT_EQ(parse_baseline(as_json(results, {})).size(), 1);
}

TEST(Report, RanksTheWorstFirst) {
  const Table table =
      ranking_table(std::vector<Race>{race("good", frames_per_second, 9, 1),
                                      race("bad", frames_per_second, 1, 2),
                                      {"broken", "job", frames_per_second, {{"ours"}}}});
  std::vector<std::string> order;
  order.reserve(table.rows.size());
  for (const Table::Row& row : table.rows) order.push_back(row.front());
  EXPECT_THAT(order, testing::ElementsAre("broken: job", "bad: job", "good: job"));
}

TEST(Report, Figures) {
  for (const auto& [value, text] : {std::pair{84512.6, "84,513"},
                                    {123.4, "123"},
                                    {0.24149, "0.241"},
                                    {-1500, "-1,500"},
                                    {0, "0"}})
    EXPECT_EQ(figure(value), text);
}

} // namespace
} // namespace mjpegcl::bench
