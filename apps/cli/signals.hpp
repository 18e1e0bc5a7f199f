// Handles requests to stop early. Any thread may call these functions.
#pragma once

namespace mjpegcl::cli {

/// After this call, Ctrl-C or SIGTERM only asks the program to stop. A second signal, over a second
/// later, kills it. A closed pipe and a file size limit become errors of write().
void catch_signals();

/// The signal that asked for a stop, or zero.
int caught_signal();

/// Ends the process as if the signal had not been caught.
void die_of(int number);

/// Interrupts all waits for input, now and from now on.
void stop_reading();
bool reading_is_stopped();

} // namespace mjpegcl::cli
