// What the commands share: the settings, the device, and the report that they add to.
#pragma once

#include "measure/comparison.hpp"
#include "measure/device.hpp"
#include "measure/link.hpp"
#include "measure/race.hpp"

namespace mjpegcl::bench {

using Paths = std::vector<std::filesystem::path>;

struct Settings {
  Paths inputs{}; ///< Clips; for make-clips and matrix, photographs.
  Options decoder{};
  Schedule schedule{};
  std::size_t rotation_bytes = 256'000'000;
  std::filesystem::path json{};
  std::filesystem::path html{};
  std::filesystem::path svg{};
  std::filesystem::path baseline{};
};

class Session {
public:
  /// A report either is printed as it grows, or waits so that it can begin with its verdict.
  enum class Printing { at_once, verdict_first };

  Session(Settings settings, Printing printing);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Prints what has been held back, so that a run that fails is not lost.
  ~Session();

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] bool has_device() const { return device_.has_value(); }
  /// Throws if there is none.
  [[nodiscard]] const Device& device() const;

  /// Prints the rates too. Nothing if there is no device, or if it shares the host's memory.
  [[nodiscard]] std::optional<LinkRates> measure_link_if_any();

  /// Calls `measure` with each of the user's clips, or else with one like the headline clip.
  void for_each_clip(const std::function<void(const Clip&)>& measure);
  /// Introduces the clip, and returns it spread out in memory.
  Clip begin_clip(const Clip& clip);
  void begin_subject(const std::string& subject, const std::string& description);

  void add_verdict(std::vector<std::string> sentences);
  void add(Race race);
  void add(Accounting accounting);
  /// Profiles a decoder on the clip, and adds where its time went. Returns what limits it.
  std::optional<std::string> add_stages(const std::string& title, const Clip& clip,
                                        const Options& options,
                                        const std::optional<LinkRates>& link);
  /// Prints the races again, a line each, with the worst ratio first.
  void rank();

  /// Writes the files that were asked for. Then throws if a result was wrong, or there is none.
  void finish() const;

private:
  void print(const std::string& text);

  Printing printing_;
  std::string held_back_;
  Settings settings_;
  Baseline baseline_;
  std::optional<Device> device_;
  Results results_;
};

/// Such as "rgb24 to device memory".
std::string job_title(const Options& options);

} // namespace mjpegcl::bench
