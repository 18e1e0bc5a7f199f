#include "commands/commands.hpp"
#include "contenders/library.hpp"
#include "contenders/rungs.hpp"

namespace mjpegcl::bench {

void run_ladder(Session& session) {
  const Schedule& schedule = session.settings().schedule;
  session.for_each_clip([&](const Clip& clip) {
    session.add(run_race(clip.name, "IQZZ+IDCT alone, from dense blocks to samples in host memory",
                         ladder_rungs(clip, session.device()), Metric::throughput, schedule));

    // Above the ladder: less to upload, since the blocks go packed or not unpacked at all.
    Options options = session.settings().decoder;
    options.format = PixelFormat::yuv;
    options.memory = Memory::host;
    std::vector<Entry> routes;
    for (const Route route : {Route::host, Route::device}) {
      options.route = route;
      routes.push_back({library_candidate(clip, options)});
    }
    session.add(run_race(clip.name, "the whole decoder, " + job_title(options), routes,
                         Metric::throughput, schedule));
  });
}

} // namespace mjpegcl::bench
