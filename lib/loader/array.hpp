// Arrays of images: their shape, their memory, and the place of each image in them.
#pragma once

#include "loader/request.hpp"

#include <mjpegcl/sharing.hpp>

namespace mjpegcl::loader {

/// A C-contiguous array that has its memory to itself.
struct Array {
  std::vector<std::size_t> shape{};
  SampleType sample_type = SampleType::uint8;
  std::size_t bytes = 0;
  // One of these is set, unless the array is empty.
  std::shared_ptr<std::uint8_t[]> on_host{};
  std::shared_ptr<const SharedMemory> on_gpu{};

  std::vector<Report> images{}; ///< A report for each image in the array, in order.
  std::vector<Report> skipped{};
};

/// Throws Error unless arrays can have the request's format and layout.
void check_layout(const Request& request);
/// Throws Error unless an image of this size fits that layout.
void check_size(const Request& request, Size size);

/// An array for `count` images of this size.
Array allocate_array(const Request& request, Size size, std::size_t count, const Decoder& decoder);

/// Returns the request's output, with its destination set to the image at `position` in `array`,
/// which must come from allocate_array().
Output output_for_image(const Request& request, const Array& array, Size size,
                        std::size_t position);

} // namespace mjpegcl::loader
