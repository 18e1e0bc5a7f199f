#include "input/network/byte_meter.hpp"

#include <fcntl.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace mjpegcl::input {
namespace {

/// This is a template so that it compiles with kernel headers from before Linux 4.1, which lack
/// tcpi_bytes_received.
template <typename Info = tcp_info>
std::uint64_t bytes_received(int socket) {
  Info info{};
  socklen_t size = sizeof info;
  if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size) != 0) return 0;
  if constexpr (requires { info.tcpi_bytes_received; }) return info.tcpi_bytes_received;
  return 0;
}

} // namespace

ByteMeter::ByteMeter(int socket)
    : socket_{fcntl(socket, F_DUPFD_CLOEXEC, 0)}, start_{bytes_received(socket_)} {}

ByteMeter::~ByteMeter() {
  close(socket_);
}

std::uint64_t ByteMeter::count() const {
  const std::uint64_t total = bytes_received(socket_);
  return total > start_ ? total - start_ : 0;
}

} // namespace mjpegcl::input
