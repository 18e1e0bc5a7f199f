// The CPU Huffman route: CPU threads read the Huffman codes, and upload each block as tokens.
#include "kernel_routes/huffman_route.hpp"

namespace mjpegcl::kernel_routes {
namespace {

using jpeg::Damage;

class HostRoute final : public HuffmanRoute {
public:
  [[nodiscard]] Route name() const override { return Route::host; }
  [[nodiscard]] bool uploads_scans() const override { return false; }

  [[nodiscard]] int gpu_lanes() const override { return 6; }
  /// The CPU sets the pace, so a batch only has to give every thread a frame.
  [[nodiscard]] scheduler::Workload gpu_workload(int threads) const override {
    return {.batch_pixels = full_hd_pixels * std::clamp(threads * 3 / 4, 4, 32)};
  }

  void allot(Slot& slot, Extents& extents, const Slot* /*previous*/,
             std::size_t /*batch_bytes*/) const override {
    slot.entries = take(extents.data, slot.header().block_count() * sizeof(layout::BlockEntry));
    slot.scan = take(extents.data, token_capacity(slot.header()) * sizeof(std::uint16_t));
  }

  bool stage(const Slot& slot, std::uint8_t* input, layout::Picture& /*picture*/,
             scheduler::Workspace& workspace, runtime::Profiler& profiler) const override {
    Damage damage = Damage::none;
    profiler.time(Stage::unstuff, [&] { damage = workspace.huffman.unstuff(slot.header()); });
    if (damage != Damage::none) return false;
    profiler.time(Stage::huffman, [&] {
      damage = workspace.huffman.unpack(slot.header(), at<layout::BlockEntry>(input, slot.entries),
                                        at<std::uint16_t>(input, slot.scan));
    });
    return damage == Damage::none;
  }

  void enqueue(Lane& /*lane*/, const BatchBuffers& /*buffers*/, const Extents& /*extents*/,
               const PictureGrid& /*grid*/) const override {}
};

} // namespace

std::unique_ptr<HuffmanRoute> make_host_route() {
  return std::make_unique<HostRoute>();
}

} // namespace mjpegcl::kernel_routes
