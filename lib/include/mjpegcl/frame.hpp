#pragma once

#include <mjpegcl/error.hpp>
#include <mjpegcl/types.hpp>

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace mjpegcl {

/// Keeps the pixels of a frame alive.
class Storage;

struct Plane {
  const std::uint8_t* data = nullptr; ///< Null on the device: see opencl.hpp and sharing.hpp.
  std::size_t offset = 0;             ///< In device memory: where it starts in its buffer.
  std::size_t pitch = 0;              ///< Bytes from one row to the next.
  std::size_t row_bytes = 0;          ///< Bytes of a row that are picture.
  int width = 0;                      ///< In pixels; a Cb and Cr pair of nv12 counts as one.
  int height = 0;
  Subsampling subsampling{};

  /// Only for frames in host memory.
  [[nodiscard]] Bytes row(int y) const {
    return {data + static_cast<std::size_t>(y) * pitch, row_bytes};
  }
};

/// One decoded frame. Copies share the pixels, which stay valid until the last copy is gone, even
/// after the decoder is. Any thread may read, copy or drop a frame.
///
/// The frames of a batch share one buffer, so a frame that is kept keeps its batch's memory too.
/// To keep a few frames out of many, copy their pixels or decode them to a Destination.
///
/// A frame describes the first output of its packet. output() gives each of the others as a frame
/// too, with a status and pixels of its own.
struct Frame {
  Status status = Status::failed;
  Route route = Route::libjpeg;      ///< The route that it took.
  ErrorCode error = ErrorCode::none; ///< What is wrong, unless the frame is clean.
  /// Why the frame is not clean or, if it is, why it left a kernel route. Else empty.
  std::string reason{};
  /// With ErrorCode::frames_lost, how many frames of the input this one stands for. Else zero.
  std::uint64_t lost_frames = 0;

  std::uint64_t index = 0; ///< How many packets the decoder was sent before this one.
  std::int64_t timestamp = 0;
  std::uint64_t tag = 0;
  std::uint32_t stream = 0;

  int width = 0; ///< Of these pixels, after every step of the output.
  int height = 0;
  PixelFormat format = PixelFormat::rgb24;
  SampleType sample_type = SampleType::uint8;
  ColorSpace color_space = ColorSpace::ycbcr; ///< Of the source; tells what `yuv` planes hold.
  Range range = Range::full;                  ///< Of these pixels.
  ColorMatrix matrix = ColorMatrix::bt601;    ///< That these pixels have if YUV, or had if RGB.
  FieldOrder field_order = FieldOrder::progressive;
  /// The source's orientation, or `none` if the output has applied it.
  Orientation orientation = Orientation::none;

  Memory memory = Memory::host;
  std::size_t plane_count = 0; ///< Zero if the frame failed.
  std::array<Plane, max_planes> planes{};
  std::shared_ptr<Storage> storage{};

  std::vector<Frame> further_outputs{}; ///< For the packet's outputs after the first.

  [[nodiscard]] std::size_t output_count() const { return 1 + further_outputs.size(); }
  /// What became of Packet::outputs[number]. Throws std::out_of_range if there is no such output.
  [[nodiscard]] const Frame& output(std::size_t number) const {
    return number == 0 ? *this : further_outputs.at(number - 1);
  }
  [[nodiscard]] Frame& output(std::size_t number) {
    return number == 0 ? *this : further_outputs.at(number - 1);
  }
};

} // namespace mjpegcl
