#include "c_api/handles.hpp"

#include <mjpegcl/opencl.h>

namespace mjpegcl::test {
namespace {

using Queue = Owned<std::remove_pointer_t<cl_command_queue>, clReleaseCommandQueue>;
using Mem = Owned<std::remove_pointer_t<cl_mem>, clReleaseMemObject>;

class COpenCl : public testing::Test {
protected:
  void SetUp() override {
    options.format = MJPEGCL_FORMAT_GRAY;
    options.memory = MJPEGCL_MEMORY_DEVICE;
    decoder = create(options);
    ASSERT_EQ(mjpegcl_decoder_get_context(decoder.get(), &context, &device), MJPEGCL_OK);
    queue.reset(clCreateCommandQueue(context, device, 0, nullptr));
  }

  void expect_picture_in(const mjpegcl_device_plane& plane) const {
    const std::array<std::size_t, 3> from{plane.offset, 0, 0}, to{}, size{64, 48, 1};
    Buffer pixels(64 * 48);
    ASSERT_EQ(clEnqueueReadBufferRect(queue.get(), plane.buffer, CL_TRUE, from.data(), to.data(),
                                      size.data(), plane.pitch, 0, 64, 0, pixels.data(), 0, nullptr,
                                      nullptr),
              CL_SUCCESS);
    EXPECT_EQ(pixels, plane_bytes(reference_frame({.data = jpeg}, gray), 0));
  }

  const Options gray{.format = PixelFormat::gray};
  const Buffer jpeg = encode({});
  mjpegcl_options options = sized<mjpegcl_options>();
  CDecoder decoder;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  Queue queue;
};

TEST_F(COpenCl, GivesPlanesInAnAdoptedContext) {
  mjpegcl_context* adopted = nullptr;
  ASSERT_EQ(mjpegcl_context_adopt(context, device, &adopted), MJPEGCL_OK);
  options.context = adopted;
  const CDecoder guest = create(options);
  mjpegcl_context_destroy(adopted);

  const CFrame frame = decode(guest, c_packet(jpeg));
  EXPECT_EQ(frame->memory, MJPEGCL_MEMORY_DEVICE);
  mjpegcl_device_plane plane{};
  ASSERT_EQ(mjpegcl_frame_get_device_plane(frame.get(), 0, queue.get(), &plane), MJPEGCL_OK);
  expect_picture_in(plane);
  EXPECT_EQ(mjpegcl_frame_get_device_plane(frame.get(), 1, queue.get(), &plane),
            MJPEGCL_ERROR_INVALID_ARGUMENT);

  const mjpegcl_frame* on_host = nullptr;
  ASSERT_EQ(mjpegcl_frame_download(frame.get(), &on_host), MJPEGCL_OK);
  EXPECT_TRUE(is_exact(CFrame{on_host}, jpeg, gray));
}

TEST_F(COpenCl, GivesABufferThatOutlivesItsFrame) {
  CFrame frame = decode(decoder, c_packet(jpeg));
  const std::size_t pitch = frame->planes[0].pitch;
  cl_mem buffer = nullptr;
  ASSERT_EQ(mjpegcl_frame_create_plane_buffer(frame.get(), 0, queue.get(), &buffer), MJPEGCL_OK);
  const Mem owned{buffer};
  frame.reset();
  decode(decoder, c_packet(encode({.content = Content::noise})));
  expect_picture_in({buffer, 0, pitch});
}

TEST_F(COpenCl, DecodesIntoTheAppsBuffer) {
  const Mem buffer{clCreateBuffer(context, CL_MEM_READ_WRITE, 10'000, nullptr, nullptr)};
  const mjpegcl_device_plane plane{buffer.get(), 13, 101};
  mjpegcl_destination* destination = nullptr;
  ASSERT_EQ(mjpegcl_device_destination(&plane, 1, nullptr, 0, &destination), MJPEGCL_OK);
  mjpegcl_packet packet = c_packet(jpeg);
  packet.destination = destination;
  EXPECT_EQ(decode(decoder, packet)->status, MJPEGCL_STATUS_CLEAN);
  mjpegcl_destination_destroy(destination);
  expect_picture_in(plane);
}

TEST_F(COpenCl, ListsTheDeviceThatTheDecoderUses) {
  auto used = sized<mjpegcl_device_info>();
  auto listed = sized<mjpegcl_device_info>();
  ASSERT_EQ(mjpegcl_decoder_get_device(decoder.get(), &used), MJPEGCL_OK);
  ASSERT_EQ(mjpegcl_get_device(used.index, &listed), MJPEGCL_OK);
  EXPECT_EQ(listed.name, devices().at(used.index).name);
  EXPECT_STREQ(listed.name, used.name);
  EXPECT_EQ(mjpegcl_get_device(devices().size(), &listed), MJPEGCL_END);

  options.memory = MJPEGCL_MEMORY_HOST;
  options.route = MJPEGCL_ROUTE_LIBJPEG;
  EXPECT_EQ(mjpegcl_decoder_get_device(create(options).get(), &used), MJPEGCL_ERROR_NO_DEVICE);
}

} // namespace
} // namespace mjpegcl::test
