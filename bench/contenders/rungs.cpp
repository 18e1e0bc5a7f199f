#include "contenders/rungs.hpp"

#include "clips/coefficients.hpp"
#include "measure/opencl.hpp"
#include "rungs_source.hpp"

#include <mjpegcl/reference.hpp>

#include <fmt/core.h>

#include <cstring>
#include <deque>

namespace mjpegcl::bench {
namespace {

constexpr std::size_t group_size = 64;
constexpr std::size_t sample_bytes = Coefficients::block_size;
constexpr std::size_t coefficient_bytes = Coefficients::block_size * sizeof(std::int16_t);

/// What all rungs have in common.
struct Ladder {
  Device device;
  Coefficients frame;
  Frame expected;
  cl::Program program;
  cl::Buffer dequantizers;
};

struct Plan {
  std::string name;
  bool fused = false;
  bool single_blocks = false;
  int batch = 1;
  int queues = 1;
};

/// A queue with room for a batch.
struct BatchQueue {
  BatchQueue(const Ladder& ladder, std::size_t blocks)
      : queue{ladder.device.queue()}, host_in{ladder.device, blocks * coefficient_bytes},
        host_out{ladder.device, blocks * sample_bytes}, in{ladder.device.context(),
                                                           CL_MEM_READ_ONLY,
                                                           blocks * coefficient_bytes},
        between{ladder.device.context(), CL_MEM_READ_WRITE, blocks * coefficient_bytes},
        out{ladder.device.context(), CL_MEM_WRITE_ONLY, blocks * sample_bytes} {
    const auto frame = std::as_bytes(std::span{ladder.frame.blocks});
    for (std::size_t at = 0; at < blocks * coefficient_bytes; at += frame.size())
      std::memcpy(host_in.data() + at, frame.data(), frame.size());
    std::memset(host_out.data(), 0, blocks * sample_bytes);
  }

  cl::CommandQueue queue;
  Pinned host_in;
  Pinned host_out;
  cl::Buffer in;
  cl::Buffer between;
  cl::Buffer out;
  std::vector<cl::Event> kernels; ///< Of the latest launch.
};

class Rung final : public Contender {
public:
  Rung(std::shared_ptr<const Ladder> ladder, Plan plan)
      : ladder_{std::move(ladder)}, plan_{std::move(plan)},
        frame_blocks_{ladder_->frame.block_count()},
        first_kernel_{ladder_->program, plan_.fused ? "fused" : "iqzz"}, idct_{ladder_->program,
                                                                               "idct"} {
    for (int queue = 0; queue < plan_.queues; ++queue)
      batch_queues_.emplace_back(*ladder_, plan_.batch * frame_blocks_);
  }

  void decode(std::size_t, std::size_t count) override {
    for (std::size_t batch = 0; batch < count / plan_.batch; ++batch) {
      BatchQueue& slot = batch_queues_[batch % batch_queues_.size()];
      slot.queue.finish();
      if (!plan_.single_blocks) launch(slot, 0, plan_.batch * frame_blocks_);
      for (std::size_t block = 0; plan_.single_blocks && block < blocks_done(); ++block)
        launch(slot, block, 1);
    }
    for (const BatchQueue& slot : batch_queues_) slot.queue.finish();
  }

  std::string verify() override {
    const BatchQueue& slot = batch_queues_.front();
    const std::uint8_t* last_frame =
        slot.host_out.data() + (plan_.batch - 1) * frame_blocks_ * sample_bytes;
    for (std::size_t plane = 0; plane < ladder_->expected.plane_count; ++plane)
      verify_plane(plane, last_frame);
    if (plan_.single_blocks)
      return fmt::format("exact; EXTRAPOLATED from {} blocks", blocks_done());
    Microseconds kernels{};
    for (const cl::Event& event : slot.kernels) kernels += device_time(event);
    return fmt::format("exact; kernels {:.1f} us a frame", kernels.count() / plan_.batch);
  }

  [[nodiscard]] Setup setup() const override { return {1, plan_.batch, plan_.queues}; }
  [[nodiscard]] std::size_t granule() const override { return plan_.batch; }
  [[nodiscard]] double share_done() const override { return 1.0 * blocks_done() / frame_blocks_; }

private:
  /// Of each frame. A whole one would take seconds at a block a launch.
  [[nodiscard]] std::size_t blocks_done() const {
    return plan_.single_blocks ? std::min<std::size_t>(frame_blocks_, 256) : frame_blocks_;
  }

  void launch(BatchQueue& slot, cl_uint first, cl_uint count) {
    const cl_bool blocking = plan_.queues == 1 ? CL_TRUE : CL_FALSE;
    const auto& components = ladder_->frame.components;
    const cl_uint4 starts{{static_cast<cl_uint>(components[1].first_block),
                           static_cast<cl_uint>(components[2].first_block),
                           static_cast<cl_uint>(frame_blocks_), 0}};
    // Only transfers overlap the kernels: PoCL before 6 may abort if two queues run one at once.
    const cl::EnqueueArgs range{slot.queue, latest_kernels_,
                                (count + group_size - 1) / group_size * group_size, group_size};

    slot.queue.enqueueWriteBuffer(slot.in, blocking, 0, count * coefficient_bytes,
                                  slot.host_in.data() + first * coefficient_bytes);
    slot.kernels = {first_kernel_(range, slot.in, ladder_->dequantizers, starts, first, count,
                                  plan_.fused ? slot.out : slot.between)};
    if (!plan_.fused) slot.kernels.push_back(idct_(range, slot.between, count, slot.out));
    if (plan_.queues > 1) latest_kernels_ = slot.kernels;
    slot.queue.enqueueReadBuffer(slot.out, blocking, 0, count * sample_bytes,
                                 slot.host_out.data() + first * sample_bytes);
    slot.queue.flush();
  }

  void verify_plane(std::size_t index, const std::uint8_t* samples) const {
    constexpr int side = Coefficients::block_side;
    const Plane& plane = ladder_->expected.planes[index];
    const auto [first_block, columns] = ladder_->frame.components[index];
    for (int y = 0; y < plane.height; ++y) {
      for (int x = 0; x < plane.width; ++x) {
        const std::size_t block = first_block + y / side * columns + x / side;
        if (block < blocks_done() &&
            samples[block * sample_bytes + y % side * side + x % side] != plane.row(y)[x])
          throw WrongResult{fmt::format("block {} is not libjpeg-turbo's", block)};
      }
    }
  }

  std::shared_ptr<const Ladder> ladder_;
  Plan plan_;
  std::size_t frame_blocks_;
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl_uint4, cl_uint, cl_uint, cl::Buffer> first_kernel_;
  cl::KernelFunctor<cl::Buffer, cl_uint, cl::Buffer> idct_;
  std::deque<BatchQueue> batch_queues_;
  std::vector<cl::Event> latest_kernels_;
};

std::shared_ptr<const Ladder> prepare(const Clip& clip, const Device& device) {
  const Packet first{.data = clip[0].data};
  const Frame expected = ReferenceDecoder{{.format = PixelFormat::yuv}}.decode(first);
  if (expected.status != Status::clean)
    throw std::runtime_error{fmt::format("{}: frame 0: {}", clip.name, expected.reason)};
  Coefficients frame = read_coefficients(first.data);
  const cl::Program program{device.context(), rungs_source};
  program.build(fmt::format("-DGROUP={} -DCPU_DEVICE={:d} -DNVIDIA_SM=0", group_size,
                            device.info().type == DeviceType::cpu)
                    .c_str());
  const cl::Buffer dequantizers{device.context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                sizeof frame.dequantizers, frame.dequantizers.data()};
  return std::make_shared<Ladder>(
      Ladder{device, std::move(frame), expected, program, dequantizers});
}

} // namespace

std::vector<Entry> ladder_rungs(const Clip& clip, const Device& device) {
  const std::shared_ptr<const Ladder> ladder = prepare(clip, device);
  constexpr std::size_t batch_blocks = 600'000;
  const int batch =
      std::clamp(static_cast<int>(batch_blocks / ladder->frame.block_count()), 2, 256);
  std::vector<Entry> rungs;
  for (const Plan& plan :
       {Plan{.name = "a block a launch", .single_blocks = true}, Plan{.name = "a frame a launch"},
        Plan{.name = "IQZZ and IDCT fused", .fused = true},
        Plan{.name = "a batch a launch", .fused = true, .batch = batch},
        Plan{"batches overlapped", true, false, batch, 3}}) {
    // The top rung is set against each of the others.
    rungs.push_back({{plan.name, plan.queues > 1 ? Side::ours : Side::peer,
                      [=] { return std::make_unique<Rung>(ladder, plan); }}});
  }
  return rungs;
}

} // namespace mjpegcl::bench
