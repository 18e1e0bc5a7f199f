#include "commands/commands.hpp"
#include "measure/link.hpp"

namespace mjpegcl::bench {

void run_transfers(Session& session) {
  const Device& device = session.device();
  const auto [rounds, round] = session.settings().schedule;
  session.begin_subject("link", device.info().shares_host_memory
                                    ? "the device shares the host's memory, so these are copies"
                                    : "between host memory and the device's");
  session.add(race_transfers(device, rounds));
  session.add(race_round_trips(device, rounds, round));
}

} // namespace mjpegcl::bench
