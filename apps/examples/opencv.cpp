// opencv FILE: frames as cv::UMat, with no copy through the host. Prints each frame's mean luma.
#include <mjpegcl/opencl.hpp>
#include <mjpegcl/reader.hpp>

#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>

#include <iostream>

/// The matrix keeps the pixels, so the frame may be dropped.
cv::UMat as_umat(const mjpegcl::Frame& frame) {
  const mjpegcl::Plane& plane = frame.planes[0];
  const auto queue = static_cast<cl_command_queue>(cv::ocl::Queue::getDefault().ptr());
  cl_mem buffer = mjpegcl::opencl::create_plane_buffer(frame, 0, queue);
  // OpenCV takes the rows of a wrapped buffer to have no gaps, so wrap them whole and then narrow.
  cv::UMat rows;
  cv::ocl::convertFromBuffer(buffer, plane.pitch, plane.height, plane.pitch, CV_8U, rows);
  clReleaseMemObject(buffer);
  return rows.colRange(0, plane.row_bytes).reshape(plane.row_bytes / plane.width);
}

void measure(const mjpegcl::Frame& frame) {
  if (frame.status == mjpegcl::Status::failed) return;
  std::cout << cv::sum(as_umat(frame))[0] / frame.width / frame.height << '\n';
}

int main(int argc, char** argv) try {
  // OpenCV chooses the device: a GPU, unless OPENCV_OPENCL_DEVICE names another, such as ":CPU:".
  if (!cv::ocl::useOpenCL()) throw std::runtime_error{"OpenCV finds no OpenCL device"};
  const auto context = static_cast<cl_context>(cv::ocl::Context::getDefault().ptr());
  const auto device = static_cast<cl_device_id>(cv::ocl::Device::getDefault().ptr());

  mjpegcl::Reader reader{argc > 1 ? argv[1] : "-"};
  mjpegcl::Decoder decoder{{.format = mjpegcl::PixelFormat::gray,
                            .memory = mjpegcl::Memory::device,
                            .context = mjpegcl::opencl::adopt(context, device)}};
  while (const auto frame = reader.decode(decoder)) measure(*frame);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
