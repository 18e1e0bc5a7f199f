#include "report/json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace mjpegcl::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view format_name = "mjpegcl-bench";
constexpr int format_version = 1;

Json to_value(double number) {
  return number;
}

Json to_value(Seconds time) {
  return time.count();
}

Json to_value(const Interval& interval) {
  return {interval.low, interval.high};
}

template <class Value>
Json to_value(const std::optional<Value>& value) {
  return value ? to_value(*value) : Json{};
}

Json to_value(const Facts& facts) {
  Json object = Json::object();
  for (const auto& [key, value] : facts) object[key] = value;
  return object;
}

Json to_value(const Setup& setup) {
  return {{"threads", setup.threads},
          {"batch", setup.batch},
          {"batches_in_flight", setup.batches_in_flight},
          {"peak_memory_bytes", setup.peak_memory}};
}

Json summary_of(Samples samples) {
  if (samples.empty()) return {};
  constexpr std::size_t bins = 20;
  const Summary summary = summarize(samples);
  return {{"mean", summary.mean},
          {"deviation", to_value(summary.deviation)},
          {"interval", to_value(summary.interval)},
          {"minimum", summary.minimum},
          {"p5", summary.p5},
          {"median", summary.median},
          {"p95", summary.p95},
          {"p99", summary.p99},
          {"maximum", summary.maximum},
          {"histogram", histogram(samples, {summary.minimum, summary.maximum}, bins)}};
}

Json to_value(const Series& series) {
  return {{"name", series.name},
          {"side", series.side == Side::ours ? "ours" : "peer"},
          {"note", series.note},
          {"setback", series.setback},
          {"setup", to_value(series.setup)},
          {"cores", to_value(series.cores)},
          {"startup_s", to_value(series.startup)},
          {"summary", summary_of(series.samples)},
          {"samples", series.samples}};
}

Json to_value(const Comparison& comparison) {
  return {{"series", comparison.series->name},
          {"against", comparison.peer != nullptr ? comparison.peer->name : "baseline"},
          {"ratio", comparison.ratio.value},
          {"interval", to_value(comparison.ratio.interval)},
          {"p_value", to_value(comparison.ratio.p_value)}};
}

Json to_value(const StageAccount& account) {
  return {{"stage", name(account.stage)},
          {"runs", account.runs},
          {"time_s", account.time.count()},
          {"busy", account.busy},
          {"alone_s_per_frame", to_value(account.alone)},
          {"bytes", account.bytes},
          {"link_bytes_per_s", to_value(account.link_rate)}};
}

template <class Value>
Json to_array(const std::vector<Value>& values) {
  Json array = Json::array();
  for (const Value& value : values) array.push_back(to_value(value));
  return array;
}

Json to_value(const Accounting& accounting) {
  Json startup = Json::object();
  for (const auto& [stage, time] : accounting.startup)
    startup[std::string{name(stage)}] = time.count();
  Json timeline = Json::array();
  for (const StageRun& run : accounting.timeline) {
    const std::chrono::nanoseconds begin = run.begin - accounting.timeline.front().begin;
    timeline.push_back({name(run.stage), run.track, begin.count(), run.duration.count()});
  }
  return {{"subject", accounting.subject},
          {"title", accounting.title},
          {"setup", to_value(accounting.setup)},
          {"frames", accounting.frames},
          {"wall_s", accounting.wall.count()},
          {"limit", accounting.limit},
          {"startup_s", startup},
          {"stages", to_array(accounting.stages)},
          {"timeline", timeline}};
}

} // namespace

std::string as_json(const Results& results, const Baseline& baseline) {
  Json json{{"format", format_name},
            {"version", format_version},
            {"machine", to_value(results.machine)},
            {"subjects", to_value(results.subjects)},
            {"races", Json::array()},
            {"accountings", Json::array()}};
  for (const Race& race : results.races) {
    json["races"].push_back({{"subject", race.subject},
                             {"title", race.title},
                             {"unit", race.unit.symbol},
                             {"series", to_array(race.series)},
                             {"ratios", to_array(comparisons_in(race, baseline))}});
  }
  for (const Accounting& accounting : results.accountings)
    json["accountings"].push_back(to_value(accounting));
  // A file's name need not be UTF-8.
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Baseline parse_baseline(std::string_view text) {
  const Json json = Json::parse(text, nullptr, false);
  if (!json.is_object() || json.value("format", Json{}) != format_name)
    throw std::runtime_error{"not the JSON that mjpegcl-bench writes"};
  if (json.at("version") != format_version) {
    throw std::runtime_error{fmt::format("has version {} of the format; this program reads {}",
                                         json.at("version").dump(), format_version)};
  }
  Baseline baseline;
  for (const Json& race : json.at("races"))
    for (const Json& series : race.at("series"))
      series.at("samples").get_to(
          baseline[{race.at("subject"), race.at("title"), series.at("name")}]);
  return baseline;
}

} // namespace mjpegcl::bench
