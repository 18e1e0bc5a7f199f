// Ending early. All of it may be called from any thread.
#pragma once

namespace mjpegcl::cli {

/// From here on Ctrl-C or SIGTERM only asks for a stop; another, over a second later, kills. A
/// closed pipe and a file size limit become errors of write().
void catch_signals();

/// The signal that asked for a stop, or zero.
int caught_signal();

/// Ends the process as if the signal had not been caught.
void die_of(int number);

/// Ends all waiting for input, for good.
void stop_reading();
bool reading_is_stopped();

} // namespace mjpegcl::cli
