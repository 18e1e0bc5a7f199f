// Each stage on the device by itself, against a plain reference.
#include "kernel_routes/kernel_batch.hpp"
#include "opencl/program_cache.hpp"
#include "picture/conversion.hpp"
#include "pipeline/pipeline.hpp"
#include "scheduler/output_layout.hpp"
#include "support/coefficients.hpp"
#include "support/frames.hpp"

#include <cmath>
#include <numbers>

namespace mjpegcl::test {
namespace {

using kernel_routes::KernelBatch;
using kernel_routes::Variant;
using Kind = Variant::Kind;

/// Runs `body` for each `item`, with the library's functions and buffers `in` and `out` in scope.
template <typename Out, typename In>
std::vector<Out> run(const Variant& variant, const std::string& body, std::vector<In> in,
                     std::size_t items) {
  Decoder::Pipeline pipeline{{.route = Route::host}};
  scheduler::Engine& engine = pipeline.engine();
  const opencl::Device& device = *pipeline.device();
  const kernel_routes::ProgramSource library =
      kernel_routes::Programs{device, engine, false}.source(variant, device.max_work_group);
  const std::string source = library.text +
                             "kernel void test(global const uchar* in, global uchar* out) {"
                             "const uint item = get_global_id(0);" +
                             body + "}";
  cl::Kernel kernel{opencl::build_program(device, source, library.flags, {}, *engine.log), "test"};
  std::vector<Out> out(items);
  const cl::Buffer input{device.context, CL_MEM_COPY_HOST_PTR, in.size() * sizeof(In), in.data()};
  const cl::Buffer output{device.context, CL_MEM_READ_WRITE, items * sizeof(Out)};
  kernel.setArg(0, input);
  kernel.setArg(1, output);
  const cl::CommandQueue queue{device.context, device.device};
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, {items}, {1});
  queue.enqueueReadBuffer(output, CL_TRUE, 0, items * sizeof(Out), out.data());
  return out;
}

/// T.81 A.3.3, before the level shift.
double plain_idct(const std::array<std::int16_t, 64>& block, int x, int y) {
  const auto basis = [](int frequency, int at) {
    return frequency == 0 ? std::sqrt(0.125)
                          : std::cos((2 * at + 1) * frequency * std::numbers::pi / 16) / 2;
  };
  double sum = 0;
  for (int at = 0; at < 64; ++at) sum += block[at] * basis(at % 8, x) * basis(at / 8, y);
  return sum;
}

TEST(Kernels, TheIdctIsAccurateAndKnowsItsRange) {
  std::mt19937 random{40};
  std::vector<std::array<std::int16_t, 64>> blocks(600);
  for (auto& block : blocks) {
    const int amplitude = 1 + static_cast<int>(random() % 500);
    for (auto& value : block) value = static_cast<int>(random() % (2 * amplitude)) - amplitude;
  }
  const auto results = run<std::array<std::uint8_t, 72>>({Kind::idct}, R"(
      local uint4 room[8];
      for (int row = 0; row < 8; ++row) room[row] = AT(const uint4, in, item * 128)[row];
      const Samples samples = idct_8x8((local const Coefficient*)room, false);
      store_samples(&samples, out + item * 72, 8, 8);
      out[item * 72 + 64] = samples.exact;)",
                                                         blocks, blocks.size());

  int exact = 0;
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    double largest = 0;
    for (int at = 0; at < 64; ++at) {
      const double sample = plain_idct(blocks[block], at % 8, at / 8);
      largest = std::max(largest, std::abs(sample));
      ASSERT_NEAR(results[block][at], std::clamp(sample + 128, 0.0, 255.0), 1);
    }
    EXPECT_TRUE(results[block][64] != 0 ? largest < 514 : largest > 510) << largest;
    exact += results[block][64];
  }
  EXPECT_TRUE(exact > 100 && exact < 500) << exact;
}

TEST(Kernels, ColorConversionRoundsAsLibjpegForEveryChroma) {
  const auto strips = run<std::array<std::uint8_t, 48>>(
      {Kind::color}, R"(
      const Conversion conversion = *AT(const Conversion, in, 0);
      const Line line = {out + item * 48, 0, 16, 0};
      store_strip(&line, 0, ycbcr_to_pixels(&conversion, lane_numbers() * 17,
                                            (int)(item % 256) - 128, (int)(item / 256) - 128), 3);)",
      std::vector{picture::conversion(Range::full, Range::full, ColorMatrix::bt601)}, 65536);
  const auto fixed = [](double value) { return static_cast<int>(std::lround(value * 65536)); };
  for (int item = 0; item < 65536; ++item) {
    const int cb = item % 256 - 128;
    const int cr = item / 256 - 128;
    const std::array sums{fixed(1.402) * cr, -fixed(0.34414) * cb - fixed(0.71414) * cr,
                          fixed(1.772) * cb};
    for (int at = 0; at < 48; ++at) {
      const int expected = std::clamp(at / 3 * 17 + ((sums[at % 3] + 32768) >> 16), 0, 255);
      if (strips[item][at] != expected) FAIL() << "cb " << cb << ", cr " << cr << ", byte " << at;
    }
  }
}

TEST(Kernels, UpsamplingWeighsThreeToOneAndRepeatsEdges) {
  constexpr int width = 21;
  constexpr int height = 5;
  std::mt19937 random{41};
  Buffer plane(std::size_t{32} * 8);
  std::ranges::generate(plane, random);
  const auto strips = run<std::array<int, 16>>({Kind::color}, R"(
      const SamplePlane source = {in, 32, 20, 4, 2, 2, true};
      vstore16(upsampled_strip(&source, item % 3 * 16, item / 3, 0), item, (global int*)out);)",
                                               plane, 3 * 2 * height);
  const auto at = [&](int x, int y) {
    return plane[std::clamp(y, 0, height - 1) * 32 + std::clamp(x, 0, width - 1)];
  };
  for (int y = 0; y < 2 * height; ++y) {
    const auto column = [&](int x) { return 3 * at(x, y / 2) + at(x, y / 2 + y % 2 * 2 - 1); };
    for (int x = 0; x < 2 * width; ++x) {
      EXPECT_EQ(strips[y * 3 + x / 16][x % 16],
                (3 * column(x / 2) + column(x / 2 + x % 2 * 2 - 1) + 8 - x % 2) / 16);
    }
  }
}

/// The block index that the device's Huffman kernels leave.
std::vector<layout::BlockEntry> block_index(Decoder::Pipeline& pipeline, const Buffer& jpeg,
                                            std::size_t batch_bytes) {
  scheduler::Engine& engine = pipeline.engine();
  scheduler::Job job;
  job.packet.data = jpeg;
  job.examine(engine);
  KernelBatch batch{static_cast<kernel_routes::BackEnd&>(engine.back_end()), batch_bytes};
  batch.add(job);
  scheduler::OutputExtents outputs;
  place_outputs(job, engine.device_memory.get(), outputs);

  const KernelBatch::Requests working = batch.requests(0);
  std::vector requests(working.begin(), working.end());
  requests.push_back({memory::BufferKind::device, outputs.device});
  const auto buffers = engine.buffers->try_reserve(requests);
  for (const auto& buffer : buffers) {
    if (buffer && !buffer->allocation) engine.buffers->allocate(*buffer);
  }
  batch.run(buffers, {.device = buffers.back().get()}, 0, false);

  const kernel_routes::Slot& slot = batch.slots().front();
  std::vector<layout::BlockEntry> entries(slot.header().block_count());
  cl::CommandQueue{pipeline.device()->context, pipeline.device()->device}.enqueueReadBuffer(
      opencl::allocation_of(*buffers[KernelBatch::index]).buffer(), CL_TRUE, slot.entries,
      std::span{entries}.size_bytes(), entries.data());
  return entries;
}

TEST(Kernels, DeviceHuffmanFindsEveryBlockAtAnyChunkSize) {
  std::mt19937 random{42};
  Decoder::Pipeline pipeline{{.memory = Memory::device, .route = Route::device}};
  for (int round = 0; round < 60; ++round) {
    const Buffer jpeg = encode(random_recipe(random, 500));
    const std::vector<Block> expected = libjpeg_blocks(jpeg);
    const auto small_chunks = block_index(pipeline, jpeg, 0);
    const auto large_chunks = block_index(pipeline, jpeg, 1 << 30);
    ASSERT_EQ(small_chunks.size(), expected.size());
    for (std::size_t block = 0; block < expected.size(); ++block) {
      ASSERT_EQ(small_chunks[block].dc, expected[block][0]) << round << ", " << block;
      ASSERT_EQ(large_chunks[block].dc, expected[block][0]) << round << ", " << block;
      ASSERT_EQ(small_chunks[block].offset, large_chunks[block].offset);
    }
  }
}

} // namespace
} // namespace mjpegcl::test
