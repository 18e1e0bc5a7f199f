#include "commands/commands.hpp"
#include "output/output_file.hpp"
#include "signals.hpp"

#include <cstdio>

namespace mjpegcl::cli {
namespace {

ExitStatus run(Settings settings) {
  catch_signals();
  settings.reader.interrupted = reading_is_stopped;
  settings.reader.on_trouble = [](const Error& error) {
    print_to_stderr(std::string{"mjpegcl: "} + error.what() + "; trying again\n");
  };
  settings.reader.limits = settings.decoder.limits;
  // Writers drop their frames when asked, so there is little to gain by waiting for them.
  settings.decoder.held_frames_timeout = std::chrono::milliseconds{20};
  switch (settings.command) {
  case Command::decode: return decode(std::move(settings));
  case Command::compare: return compare(std::move(settings));
  case Command::check: return check(std::move(settings));
  case Command::info: return info(std::move(settings));
  case Command::devices: return list_devices(settings);
  }
  return exit_failed;
}

ExitStatus run(int argc, const char* const* argv) try {
  auto parsed = parse_command_line(argc, argv);
  if (const auto* status = std::get_if<ExitStatus>(&parsed)) return *status;
  return run(std::get<Settings>(std::move(parsed)));
} catch (const PipeClosed&) {
  return exit_clean;
} catch (const std::bad_alloc&) {
  std::fputs("mjpegcl: out of memory\n", stderr);
  return exit_failed;
} catch (const std::exception& error) {
  std::fprintf(stderr, "mjpegcl: %s\n", error.what());
  return exit_failed;
}

} // namespace
} // namespace mjpegcl::cli

int main(int argc, char** argv) {
  const int status = mjpegcl::cli::run(argc, argv);
  // Raise the caught signal again, because a shell ends a loop of commands only if the program dies
  // of it.
  if (const int number = mjpegcl::cli::caught_signal()) mjpegcl::cli::die_of(number);
  return status;
}
