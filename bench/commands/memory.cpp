// Memory: how it grows with the work, and that it stays flat over a long run.
#include "commands/commands.hpp"
#include "contenders/library.hpp"
#include "contenders/pixels.hpp"
#include "measure/resident.hpp"

#include <fmt/core.h>

#include <random>

namespace mjpegcl::bench {
namespace {

/// Decodes ever longer runs, each ten times the last, until one has lasted a round.
Race memory_growth(const Clip& clip, const Options& options, Seconds round) {
  const double resident_before = resident_megabytes();
  LibraryContender contender{clip, options};
  Race race{clip.name,
            fmt::format("peak of the decoder's buffers, {}, within {:.0f} MB", job_title(options),
                        1e-6 * contender.decoder().configuration().memory_budget),
            megabytes};
  Seconds time{};
  for (std::size_t frames = 1; time < round || frames <= 100; frames *= 10) {
    time = wall_time_of([&] { contender.decode(0, frames); });
    race.series.push_back(
        {.name = fmt::format("after a run of {}", frames),
         .samples = {1e-6 * contender.setup().peak_memory},
         .note = fmt::format("{:.0f} frames/s; {:+.0f} MB resident", frames / time.count(),
                             resident_megabytes() - resident_before)});
  }
  race.series.back().note += "; " + contender.verify();
  return race;
}

/// A stream in which some frames, chosen by chance, are damaged.
class Soak {
public:
  Soak(const Clip& clip, const Options& options, const SoakPlan& plan)
      : clip_{clip}, damaged_{"damaged", {}}, decoder_{options}, check_{options},
        is_damaged_{plan.damage},
        clean_stride_{SpotCheck{clip.packets.size(), plan.frames / 32}.stride},
        damaged_stride_{1 + static_cast<std::size_t>(plan.frames * plan.damage / 128)} {
    for (unsigned index = 0; index < 61; ++index)
      damaged_.packets.push_back(damage(clip[index], index));
  }

  void decode(std::size_t frames) {
    pump(
        decoder_, frames, [&](std::size_t) { return next_packet(); },
        [&](Frame frame) { inspect(std::move(frame)); });
  }

  std::size_t checked() { return check_.finish(); }
  [[nodiscard]] std::size_t damaged() const { return damaged_frames_; }
  [[nodiscard]] Configuration configuration() const { return decoder_.configuration(); }
  [[nodiscard]] std::string strays() const { return tally_.strays(configuration().route); }

private:
  Packet next_packet() {
    const bool damaged = is_damaged_(random_);
    Packet packet = (damaged ? damaged_ : clip_)[sent_++];
    packet.tag = damaged ? 1 : 0;
    return packet;
  }

  void inspect(Frame frame) {
    const std::size_t index = received_++;
    const bool damaged = frame.tag != 0;
    if (frame.index != index)
      throw WrongResult{fmt::format("frame {} came in place of frame {}", frame.index, index)};
    if (damaged && frame.status == Status::clean)
      throw WrongResult{fmt::format("frame {} was damaged, and came out as clean", index)};
    tally_.count(frame);
    if (damaged ? damaged_frames_++ % damaged_stride_ == 0 : index % clean_stride_ == 0)
      check_.add(std::move(frame), (damaged ? damaged_ : clip_)[index]);
  }

  const Clip& clip_;
  Clip damaged_;
  Decoder decoder_;
  ExactnessCheck check_;
  RouteCounter tally_;
  std::mt19937 random_;
  std::bernoulli_distribution is_damaged_;
  std::size_t clean_stride_;
  std::size_t damaged_stride_;
  std::size_t sent_ = 0;
  std::size_t received_ = 0;
  std::size_t damaged_frames_ = 0;
};

} // namespace

void run_memory(Session& session) {
  constexpr std::size_t small_budget = 256'000'000;
  session.for_each_clip([&](const Clip& clip) {
    Options options = session.settings().decoder;
    for (const std::size_t budget : std::set{options.memory_budget, small_budget}) {
      options.memory_budget = budget;
      session.add(memory_growth(clip, options, session.settings().schedule.round));
    }
  });
}

void run_soak(Session& session, const SoakPlan& plan) {
  const Options& options = session.settings().decoder;
  session.for_each_clip([&](const Clip& clip) {
    Soak soak{clip, options, plan};
    Series rate{"mjpegcl"};
    Series resident{"resident"};
    Series buffers{"peak of the decoder's buffers"};
    constexpr std::string_view line = "{:>12} {:>10} {:>8} {:>8} {:>12} {:>11}\n";
    fmt::print(line, "frames", "frames/s", "damaged", "checked", "resident MB", "buffers MB");

    const std::size_t legs = std::min<std::size_t>(20, plan.frames);
    for (std::size_t leg = 1, done = 0; leg <= legs; ++leg) {
      const std::size_t frames = plan.frames * leg / legs - done;
      rate.samples.push_back(frames / wall_time_of([&] { soak.decode(frames); }).count());
      done += frames;
      const std::size_t checked = soak.checked();
      resident.samples.push_back(resident_megabytes());
      buffers.samples.push_back(1e-6 * soak.configuration().peak_memory);
      fmt::print(line, done, std::lround(rate.samples.back()), soak.damaged(), checked,
                 std::lround(resident.samples.back()), std::lround(buffers.samples.back()));
      std::fflush(stdout);
    }

    rate.setup = setup_of(soak.configuration());
    rate.note = fmt::format("{} frames exact{}", soak.checked(), soak.strays());
    for (Series* memory : {&resident, &buffers}) {
      memory->note = fmt::format("{:+.1f} MB over the second half",
                                 memory->samples.back() - memory->samples[(legs - 1) / 2]);
    }
    const std::string title = "soak, " + job_title(options);
    session.add({clip.name, title, frames_per_second, {rate}});
    session.add({clip.name, title + ", memory", megabytes, {resident, buffers}});
  });
}

} // namespace mjpegcl::bench
