#include "contenders/destinations.hpp"

#include "contenders/library.hpp"
#include "measure/opencl.hpp"
#include "runtime/resources.hpp"
#include "runtime/share_out.hpp"

#include <mjpegcl/opencl.hpp>

namespace mjpegcl::bench {
namespace {

using SharedDestination = std::shared_ptr<const Destination>;

/// As apps have it: rows padded to a round number of bytes.
std::size_t pitch_for(const Plane& plane) {
  constexpr std::size_t alignment = 256;
  return (plane.row_bytes + alignment - 1) / alignment * alignment;
}

SharedDestination in_host_memory(std::span<const Plane> model) {
  const auto memory = std::make_shared<std::vector<std::vector<std::uint8_t>>>();
  std::vector<HostPlane> planes;
  for (const Plane& plane : model)
    planes.push_back({memory->emplace_back(pitch_for(plane) * plane.height), pitch_for(plane)});
  return host_destination(planes, memory);
}

SharedDestination in_device_memory(std::span<const Plane> model, const cl::Context& context) {
  std::vector<cl::Buffer> buffers;
  std::vector<opencl::DevicePlane> planes;
  for (const Plane& plane : model) {
    buffers.emplace_back(context, CL_MEM_READ_WRITE, pitch_for(plane) * plane.height);
    planes.push_back({buffers.back()(), 0, pitch_for(plane)});
  }
  return opencl::device_destination(planes);
}

class IntoDestinations final : public LibraryContender {
public:
  IntoDestinations(const Clip& clip, const Options& options) : LibraryContender{clip, options} {
    const Frame first = decoder().decode(clip[0].data);
    const std::span model{first.planes.data(), first.plane_count};
    ring_.resize(decoder().configuration().max_frames_in_flight + 1);
    runtime::share_out(ring_.size(), runtime::usable_cores(), [&](std::size_t index, int) {
      ring_[index] = first.memory == Memory::host
                         ? in_host_memory(model)
                         : in_device_memory(model, cl::Context{opencl::context(decoder()), true});
    });
  }

private:
  const Packet& packet(std::size_t index) override {
    packet_ = LibraryContender::packet(index);
    packet_.destination = ring_[index % ring_.size()];
    return packet_;
  }

  std::vector<SharedDestination> ring_;
  Packet packet_;
};

} // namespace

Candidate destinations_candidate(const Clip& clip, const Options& options) {
  return {"mjpegcl", Side::ours,
          [&clip, options] { return std::make_unique<IntoDestinations>(clip, options); }};
}

} // namespace mjpegcl::bench
