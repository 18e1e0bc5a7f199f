// own-kernel FILE: an app's kernel on frames that stay on the device. Prints each frame's mean
// luma.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <mjpegcl/opencl.hpp>
#include <mjpegcl/reader.hpp>

#include <iostream>
#include <numeric>

constexpr const char* source = R"(
kernel void sum_rows(global const uchar* pixels, ulong offset, ulong pitch, int width,
                     global uint* sums) {
  global const uchar* row = pixels + offset + get_global_id(0) * pitch;
  uint sum = 0;
  for (int x = 0; x < width; ++x) sum += row[x];
  sums[get_global_id(0)] = sum;
})";

int main(int argc, char** argv) try {
  const cl::Context context{CL_DEVICE_TYPE_ALL};
  const cl::Device device = context.getInfo<CL_CONTEXT_DEVICES>().at(0);
  cl::CommandQueue queue{context, device};
  cl::KernelFunctor<cl::Buffer, cl_ulong, cl_ulong, int, cl::Buffer> sum_rows{
      cl::Program{context, source, true}, "sum_rows"};
  const cl::Buffer sums{context, CL_MEM_WRITE_ONLY, mjpegcl::Limits{}.max_height * sizeof(cl_uint)};

  const auto measure = [&](const mjpegcl::Frame& frame) {
    if (frame.status == mjpegcl::Status::failed) return;
    const auto luma = mjpegcl::opencl::plane(frame, 0, queue());
    sum_rows({queue, cl::NDRange(frame.height)}, cl::Buffer{luma.buffer, true}, luma.offset,
             luma.pitch, frame.width, sums);
    std::vector<cl_uint> rows(frame.height);
    cl::copy(queue, sums, rows.begin(), rows.end());
    std::cout << std::accumulate(rows.begin(), rows.end(), 0.0) / frame.width / frame.height
              << '\n';
  };

  mjpegcl::Reader reader{argc > 1 ? argv[1] : "-"};
  mjpegcl::Decoder decoder{{.format = mjpegcl::PixelFormat::gray,
                            .memory = mjpegcl::Memory::device,
                            .context = mjpegcl::opencl::adopt(context(), device())}};
  while (const auto frame = reader.decode(decoder)) measure(*frame);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
