// The outputs that more than one command asks for.
#pragma once

#include "clips/clip.hpp"

namespace mjpegcl::bench {

/// What an ImageNet model takes: 224x224, planar, normalised float16, on the device.
inline Output tensor_output() {
  return {.format = PixelFormat::rgb_planar,
          .memory = Memory::device,
          .size = {224, 224},
          .sample_type = SampleType::float16,
          .mean = {0.485F, 0.456F, 0.406F},
          .deviation = {0.229F, 0.224F, 0.225F}};
}

/// What a recorder takes: the full frame, a tile to show, and a small picture to detect motion in.
inline std::vector<Output> three_outputs() {
  return {{.memory = Memory::device},
          {.memory = Memory::device, .size = {480, 270}},
          {.format = PixelFormat::gray, .memory = Memory::device, .size = {160, 90}}};
}

inline Clip with_outputs(Clip clip, const std::vector<Output>& outputs) {
  for (Packet& packet : clip.packets) packet.outputs = outputs;
  return clip;
}

} // namespace mjpegcl::bench
