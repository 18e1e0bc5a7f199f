// The headline job on few threads, in little memory and with damaged frames, beside itself at ease.
// The shortest jobs follow, beside their peers.
#include "commands/commands.hpp"
#include "commands/matrix_case.hpp"
#include "contenders/library.hpp"
#include "contenders/packet_memory.hpp"

#include <regex>

namespace mjpegcl::bench {
namespace {

struct Condition {
  std::string title;
  Candidate (*make)(const Clip&, const Options&) = library_candidate;
  int threads = 0;
  std::size_t memory_budget = 0;
  Harm harm = nullptr;
  std::size_t harmed_one_in = 0;
};

std::vector<Condition> conditions() {
  return {{.title = "two threads", .threads = 2},
          {.title = "two threads, packets in the decoder's memory",
           .make = packet_memory_candidate,
           .threads = 2},
          {.title = "a budget of 1 GB", .memory_budget = 1'000'000'000},
          {.title = "a budget of 256 MB", .memory_budget = 256'000'000},
          {.title = "1 frame in 1000 with a gap", .harm = damage, .harmed_one_in = 1000},
          {.title = "1 frame in 20 with a gap", .harm = damage, .harmed_one_in = 20},
          {.title = "1 frame in 20 cut short", .harm = cut_short, .harmed_one_in = 20}};
}

} // namespace

void run_conditions(Session& session, const std::string& filter) {
  const std::regex wanted{filter};
  const Options& at_ease = session.settings().decoder;
  session.for_each_clip([&](const Clip& clip) {
    for (const Condition& condition : conditions()) {
      if (!std::regex_search(condition.title, wanted)) continue;
      Options options = at_ease;
      if (condition.threads > 0) options.threads = condition.threads;
      if (condition.memory_budget > 0) options.memory_budget = condition.memory_budget;
      const Clip harmed = condition.harm != nullptr
                              ? with_harm(clip, condition.harm, condition.harmed_one_in)
                              : clip;
      const std::vector<Entry> entries{
          {condition.make(harmed, options)},
          {{"mjpegcl, the headline job", Side::peer, library_candidate(clip, at_ease).make}}};
      session.add(run_race(clip.name, condition.title, entries, Metric::throughput,
                           session.settings().schedule));
    }
    for (const Case& job : start_up_cases(at_ease)) {
      if (std::regex_search(job.title, wanted))
        session.add(run_case(job, clip, session.settings().schedule));
    }
  });
}

} // namespace mjpegcl::bench
