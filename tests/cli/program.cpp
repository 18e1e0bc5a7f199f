#include "cli/program.hpp"

#include <mjpegcl/reference.hpp>

#include <csignal>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mjpegcl::test {

Script::Script(const std::string& text) {
  // The program is built next to the test, wherever both are taken.
  const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("mjpegcl");
  setenv("mjpegcl", program.c_str(), 1);
  std::array<int, 2> input{};
  std::array<int, 2> output{};
  if (pipe2(input.data(), O_CLOEXEC) != 0 || pipe2(output.data(), O_CLOEXEC) != 0)
    throw std::runtime_error{"cannot make a pipe"};
  input_ = input[1];
  output_ = output[0];

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, ".stderr", O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRWXU);
  const std::array<const char*, 4> words{"sh", "-c", text.c_str(), nullptr};
  const int error = posix_spawn(&process_, "/bin/sh", &actions, nullptr,
                                const_cast<char* const*>(words.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(input[0]);
  close(output[1]);
  if (error != 0) throw std::runtime_error{"cannot start a shell"};
}

Script::~Script() {
  if (process_ != 0) {
    signal(SIGKILL);
    waitpid(process_, nullptr, 0);
  }
  close_input();
  close_output();
}

void Script::send(std::string_view bytes) const {
  ASSERT_EQ(write(input_, bytes.data(), bytes.size()), bytes.size());
}

std::string Script::receive(std::size_t count) const {
  constexpr int hang_milliseconds = 120'000;
  std::string bytes;
  std::array<char, 65536> buffer{};
  while (output_ >= 0 && bytes.size() < count) {
    pollfd request{.fd = output_, .events = POLLIN, .revents = 0};
    if (poll(&request, 1, hang_milliseconds) != 1) throw std::runtime_error{"the program hangs"};
    const ssize_t size =
        read(output_, buffer.data(), std::min(buffer.size(), count - bytes.size()));
    if (size <= 0) break;
    bytes.append(buffer.data(), size);
  }
  return bytes;
}

void Script::signal(int number) const {
  kill(process_, number);
}

void Script::close_input() {
  if (input_ >= 0) close(std::exchange(input_, -1));
}

void Script::close_output() {
  if (output_ >= 0) close(std::exchange(output_, -1));
}

Outcome Script::wait() {
  std::string out = receive(std::string::npos);
  int status = 0;
  waitpid(std::exchange(process_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), std::move(out),
          read_file(".stderr")};
}

Outcome run(const std::string& arguments) {
  return Script{"exec \"$mjpegcl\" " + arguments}.wait();
}

std::string decode_command(const std::string& arguments) {
  return "exec \"$mjpegcl\" decode --route libjpeg " + arguments;
}

Outcome decode(const std::string& arguments) {
  return Script{decode_command(arguments)}.wait();
}

std::string pixels(const std::string& frame, const Options& options) {
  const Frame decoded = ReferenceDecoder{options}.decode({.data = bytes_of(frame)});
  std::string bytes;
  for (const Plane& plane : std::span{decoded.planes}.first(decoded.plane_count)) {
    for (int y = 0; y < plane.height; ++y) bytes += text_of(plane.row(y));
  }
  EXPECT_FALSE(bytes.empty()) << decoded.reason;
  return bytes;
}

std::string damaged(const std::string& frame) {
  return frame.substr(0, frame.size() - 200) + "\xFF\xD9";
}

std::string lost(const std::string& frame) {
  return frame.substr(2);
}

} // namespace mjpegcl::test
