#include "commands/mock_cameras.hpp"

#include <fmt/core.h>

#include <csignal>
#include <random>
#include <thread>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mjpegcl::bench {
namespace {

bool send_all(int client, std::string_view bytes) {
  return send(client, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

/// Like a camera, it does not make up for the time that it was held up.
void play(int client, const std::vector<std::string>& parts, std::chrono::nanoseconds step) {
  std::array<char, 4096> request{};
  const int on = 1;
  setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  bool is_open =
      read(client, request.data(), request.size()) > 0 &&
      send_all(client,
               "HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=b\r\n\r\n");
  std::minstd_rand random{std::random_device{}()};
  auto due = std::chrono::steady_clock::now() + step * (random() % 1000) / 1000;
  for (std::size_t frame = random(); is_open; ++frame) {
    std::this_thread::sleep_until(due);
    is_open = send_all(client, parts[frame % parts.size()]);
    while (due <= std::chrono::steady_clock::now()) due += step;
  }
  close(client);
}

[[noreturn]] void serve(int listener, const Clip& clip, int frame_rate) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::vector<std::string> parts;
  parts.reserve(clip.packets.size());
  for (const Packet& packet : clip.packets) {
    parts.push_back(
        fmt::format("--b\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n",
                    packet.data.size(), std::string{packet.data.begin(), packet.data.end()}));
  }
  const auto step = std::chrono::nanoseconds{std::chrono::seconds{1}} / frame_rate;
  for (int client = 0; (client = accept(listener, nullptr, nullptr)) >= 0;) {
    std::thread{play, client, std::cref(parts), step}.detach();
  }
  _exit(EXIT_FAILURE);
}

} // namespace

MockCameras::MockCameras(const Clip& clip, int frame_rate) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  setenv("no_proxy", "127.0.0.1", 1);

  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const bool listens = bind(listener, generic, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
                       getsockname(listener, generic, &size) == 0;
  process_ = listens ? fork() : -1;
  if (process_ < 0) {
    throw std::system_error{errno, std::generic_category(), "cannot start the mock cameras"};
  }
  if (process_ == 0) serve(listener, clip, frame_rate);
  close(listener);
  port_ = ntohs(address.sin_port);
}

MockCameras::~MockCameras() {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

std::string MockCameras::address() const {
  return fmt::format("http://127.0.0.1:{}/", port_);
}

} // namespace mjpegcl::bench
