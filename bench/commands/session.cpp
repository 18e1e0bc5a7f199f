#include "commands/session.hpp"

#include "clips/files.hpp"
#include "clips/film.hpp"
#include "contenders/nvjpeg.hpp"
#include "measure/accounting.hpp"
#include "report/charts.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "runtime/resources.hpp"

#include <fmt/chrono.h>

#include <iostream>

#include <sys/utsname.h>
#include <unistd.h>

namespace mjpegcl::bench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& file, std::string_view cause) {
  throw std::runtime_error{fmt::format("{}: {}", file.string(), cause)};
}

Baseline load_baseline(const fs::path& file) {
  const std::string json = read_file(file);
  try {
    return parse_baseline(json);
  } catch (const std::exception& error) {
    fail(file, error.what());
  }
}

/// Finds out before the run, not after it, that a report has nowhere to go.
void check_output(const fs::path& file, const Paths& inputs) {
  if (file.empty()) return;
  if (!fs::is_directory(fs::absolute(file).parent_path())) fail(file, "no such folder");
  std::error_code missing;
  for (const fs::path& input : inputs)
    if (fs::equivalent(file, input, missing)) fail(file, "is also an input");
}

void save(const fs::path& file, const std::string& text) {
  write_file(file, [&](std::ostream& stream) { stream << text; });
}

std::string cpu_model() {
  std::ifstream cpuinfo{"/proc/cpuinfo"};
  for (std::string line; std::getline(cpuinfo, line);)
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  return "unknown";
}

Facts describe_machine(const std::optional<Device>& device) {
  utsname system{};
  uname(&system);
  Facts facts{{"date", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
              {"system", fmt::format("{} {} {}", system.sysname, system.release, system.machine)},
              {"cpu", fmt::format("{}, {} cores", cpu_model(), runtime::usable_cores())},
              {"device", device ? device->info().name : "none"}};
  if (device) {
    const DeviceInfo& info = device->info();
    facts.emplace_back("driver",
                       fmt::format("{}, {}, {}", info.platform, info.version, info.driver));
  }
  facts.emplace_back("mjpegcl", version());
  facts.emplace_back("libjpeg-turbo", libjpeg_version());
  facts.emplace_back("nvJPEG", nvjpeg_status());
  return facts;
}

} // namespace

Session::Session(Settings settings, Printing printing)
    : printing_{printing}, settings_{std::move(settings)} {
  check_output(settings_.json, settings_.inputs);
  check_output(settings_.html, settings_.inputs);
  check_output(settings_.svg, settings_.inputs);
  if (!settings_.baseline.empty()) baseline_ = load_baseline(settings_.baseline);
  device_ = Device::open(settings_.decoder);
  results_.machine = describe_machine(device_);
  for (const auto& [key, value] : results_.machine) print(fmt::format("{:<14} {}\n", key, value));
}

Session::~Session() {
  for (const std::vector<std::string>& sentences : results_.verdicts) {
    for (const std::string& sentence : sentences) std::cout << sentence << '\n';
    std::cout << '\n';
  }
  std::cout << held_back_ << std::flush;
}

void Session::print(const std::string& text) {
  if (printing_ == Printing::at_once) {
    std::cout << text << std::flush;
  } else {
    held_back_ += text;
  }
}

void Session::add_verdict(std::vector<std::string> sentences) {
  if (!sentences.empty()) results_.verdicts.push_back(std::move(sentences));
}

const Device& Session::device() const {
  if (!device_) throw std::runtime_error{"this needs an OpenCL device, and there is none"};
  return *device_;
}

std::optional<LinkRates> Session::measure_link_if_any() {
  if (!device_ || device_->info().shares_host_memory) return std::nullopt;
  const LinkRates link = measure_link(*device_);
  print(fmt::format("{:<14} {:.1f} GB/s up, {:.1f} GB/s down\n", "link", 1e-9 * link.upload,
                    1e-9 * link.download));
  return link;
}

void Session::for_each_clip(const std::function<void(const Clip&)>& measure) {
  if (settings_.inputs.empty()) {
    Recipe recipe = headline_recipe();
    recipe.name = "synthetic-" + recipe.name;
    measure(begin_clip(film(recipe, load_scenes({}), 16)));
  }
  for (const fs::path& file : settings_.inputs) {
    Clip clip = load_clip(file, settings_.rotation_bytes);
    if (std::ranges::count(results_.subjects, clip.name, &Facts::value_type::first) > 0)
      clip.name = file.string();
    measure(begin_clip(clip));
  }
}

Clip Session::begin_clip(const Clip& clip) {
  begin_subject(clip.name, describe(clip));
  return spread_out(clip, settings_.rotation_bytes);
}

void Session::begin_subject(const std::string& subject, const std::string& description) {
  print(fmt::format("\n== {}: {}\n", subject, description));
  if (printing_ == Printing::verdict_first && isatty(STDERR_FILENO) != 0)
    std::cerr << "Measuring " << subject << " ...\n";
  results_.subjects.emplace_back(subject, description);
}

void Session::add(Race race) {
  print(fmt::format("\n{}\n{}{}", race.title, as_text(series_table(race)),
                    as_text(ratio_table(race, baseline_))));
  results_.races.push_back(std::move(race));
}

void Session::add(Accounting accounting) {
  print(fmt::format("\n{}\n{}  {}\n", accounting.title, as_text(stage_table(accounting)),
                    fmt::join(stage_remarks(accounting), "\n  ")));
  results_.accountings.push_back(std::move(accounting));
}

std::optional<std::string> Session::add_stages(const std::string& title, const Clip& clip,
                                               const Options& options,
                                               const std::optional<LinkRates>& link) {
  try {
    Accounting accounting =
        account_for(clip, options, settings_.schedule.round / 2, device(), link);
    accounting.subject = clip.name;
    accounting.title = title;
    add(std::move(accounting));
    return results_.accountings.back().limit;
  } catch (const std::runtime_error& error) {
    add(Race{clip.name, title, frames_per_second, {{.name = "mjpegcl", .note = error.what()}}});
    return std::nullopt;
  }
}

void Session::rank() {
  results_.ranked = true;
  print("\n== Worst first\n" + as_text(ranking_table(results_.races)));
}

void Session::finish() const {
  if (!settings_.json.empty()) save(settings_.json, as_json(results_, baseline_));
  if (!settings_.html.empty()) save(settings_.html, as_html(results_, baseline_));
  if (!settings_.svg.empty()) save(settings_.svg, summary_chart(results_));
  bool has_figure = false;
  for (const Race& race : results_.races) {
    for (const Series& series : race.series) {
      if (is_wrong(series)) throw WrongResult{series.name + " gave a wrong result"};
      has_figure = has_figure || !series.samples.empty();
    }
  }
  if (!has_figure) throw std::runtime_error{"nothing could be measured"};
}

std::string job_title(const Options& options) {
  return fmt::format("{} to {} memory", name(options.format), name(options.memory));
}

} // namespace mjpegcl::bench
