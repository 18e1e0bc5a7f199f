// Outputs through the C API, against the same request in C++.
#include "c_api/handles.hpp"

namespace mjpegcl::test {
namespace {

CFrame output_of(const CFrame& frame, std::size_t number) {
  const mjpegcl_frame* output = nullptr;
  EXPECT_EQ(mjpegcl_frame_output(frame.get(), number, &output), MJPEGCL_OK);
  return CFrame{output};
}

TEST(COutputs, EveryMemberReachesTheDecoder) {
  const Buffer jpeg = encode({.width = 200, .height = 120});
  std::vector outputs(3, sized<mjpegcl_output>());
  outputs[0].width = 20'000;
  outputs[1] = {.struct_size = sizeof(mjpegcl_output),
                .format = MJPEGCL_FORMAT_YUV420P,
                .memory = MJPEGCL_MEMORY_HOST,
                .range = MJPEGCL_RANGE_LIMITED,
                .scale = 2,
                .upright = 1,
                .crop = {2, 4, 40, 80},
                .width = 30,
                .height = 20,
                .fit = MJPEGCL_FIT_PAD,
                .filter = MJPEGCL_FILTER_BICUBIC,
                .pad_color = {10, 200, 30},
                .mirror = 1,
                .sample_type = MJPEGCL_SAMPLE_FLOAT32,
                .mean = {0.1F, 0.2F, 0.3F},
                .deviation = {2, 0, 4},
                .destination = nullptr};
  Buffer memory(std::size_t{600} * 120);
  const mjpegcl_host_plane plane{memory.data(), memory.size(), 600};
  mjpegcl_destination* destination = nullptr;
  ASSERT_EQ(mjpegcl_host_destination(&plane, 1, nullptr, nullptr, &destination), MJPEGCL_OK);
  outputs[2].destination = destination;

  mjpegcl_packet packet = c_packet(jpeg);
  packet.orientation = MJPEGCL_ORIENTATION_ROTATE_90;
  packet.matrix = MJPEGCL_MATRIX_BT709;
  packet.outputs = outputs.data();
  packet.output_count = outputs.size();
  CFrame frame = decode(create(), packet);
  mjpegcl_destination_destroy(destination);
  ASSERT_EQ(frame->output_count, 3);
  EXPECT_EQ(frame->error, MJPEGCL_ERROR_LIMIT_EXCEEDED);
  const mjpegcl_frame* absent = nullptr;
  EXPECT_EQ(mjpegcl_frame_output(frame.get(), 3, &absent), MJPEGCL_ERROR_INVALID_ARGUMENT);
  const CFrame tile = output_of(frame, 1);
  const CFrame whole = output_of(frame, 2);
  frame.reset();

  const Frame expected = reference_frame({.data = jpeg,
                                          .orientation = Orientation::rotate_90,
                                          .matrix = ColorMatrix::bt709,
                                          .outputs = {{.format = PixelFormat::yuv420p,
                                                       .range = Range::limited,
                                                       .scale = 2,
                                                       .upright = true,
                                                       .crop = Rect{2, 4, 40, 80},
                                                       .size = {30, 20},
                                                       .fit = Fit::pad,
                                                       .filter = Filter::bicubic,
                                                       .pad_color = {10, 200, 30},
                                                       .mirror = true,
                                                       .sample_type = SampleType::float32,
                                                       .mean = {0.1F, 0.2F, 0.3F},
                                                       .deviation = {2, 1, 4}},
                                                      {}}});
  EXPECT_TRUE(same_pixels(view_of(*tile), expected));
  EXPECT_EQ(tile->sample_type, MJPEGCL_SAMPLE_FLOAT32);
  EXPECT_EQ(tile->matrix, MJPEGCL_MATRIX_BT709);
  EXPECT_EQ(tile->orientation, MJPEGCL_ORIENTATION_NONE);
  EXPECT_EQ(whole->orientation, MJPEGCL_ORIENTATION_ROTATE_90);
  EXPECT_EQ(memory, plane_bytes(expected.output(1), 0));
}

TEST(COutputs, TheOptionsDescribeTheDefaultOne) {
  const Buffer jpeg = with_exif(encode({}), Orientation::transverse);
  auto options = sized<mjpegcl_options>();
  options.width = 30;
  options.height = 20;
  options.fit = MJPEGCL_FIT_CROP;
  options.filter = MJPEGCL_FILTER_LANCZOS;
  options.upright = 1;
  options.matrix = MJPEGCL_MATRIX_BT709;
  const CDecoder decoder = create(options);
  EXPECT_TRUE(is_exact(decode(decoder, c_packet(jpeg)), jpeg,
                       {.size = {30, 20},
                        .fit = Fit::crop,
                        .filter = Filter::lanczos,
                        .upright = true,
                        .matrix = ColorMatrix::bt709}));
  std::size_t freed = 0;
  EXPECT_EQ(mjpegcl_decoder_release_idle_memory(decoder.get(), &freed), MJPEGCL_OK);
  EXPECT_GT(freed, 0);

  // A program of the first release has other data where these members now are.
  options.struct_size = offsetof(mjpegcl_options, width);
  EXPECT_TRUE(is_exact(decode(create(options), c_packet(jpeg)), jpeg));
}

TEST(COutputs, TheSizeIsKnownFromTheHeaders) {
  const Buffer jpeg = with_segment(encode({}), 0xFE, "Intel(R) JPEG Library, version 1");
  mjpegcl_packet packet = c_packet(jpeg);
  packet.orientation = MJPEGCL_ORIENTATION_ROTATE_90;
  packet.has_fourcc = 1;
  auto info = sized<mjpegcl_frame_info>();
  ASSERT_EQ(mjpegcl_probe_packet(&packet, nullptr, &info), MJPEGCL_OK);
  EXPECT_EQ(info.orientation, MJPEGCL_ORIENTATION_TRANSPOSE);

  auto output = sized<mjpegcl_output>();
  output.upright = 1;
  output.width = 24;
  Size size;
  EXPECT_EQ(mjpegcl_output_size(&info, &output, nullptr, &size.width, &size.height), MJPEGCL_OK);
  EXPECT_EQ(size, (Size{24, 32}));
  output.crop = {0, 0, 64, 48};
  EXPECT_EQ(mjpegcl_output_size(&info, &output, nullptr, &size.width, &size.height),
            MJPEGCL_ERROR_INVALID_ARGUMENT);
}

} // namespace
} // namespace mjpegcl::test
