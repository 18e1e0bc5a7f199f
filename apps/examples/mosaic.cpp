// mosaic INPUT...: draws clips or cameras of any sizes side by side with one decoder, as a stream
// of PPM images.
//
//   example-mosaic door.avi yard.mov lab.mjpeg | ffplay -f ppm_pipe -
//   example-mosaic http://door/video rtsp://yard/jpeg /dev/video0 lab.avi | ffplay -f ppm_pipe -
#include <mjpegcl/cameras.hpp>

#include <cmath>
#include <iostream>

namespace {

using Inputs = std::vector<std::string>;

class Wall {
public:
  explicit Wall(std::size_t count)
      : columns_{static_cast<std::size_t>(std::ceil(std::sqrt(count)))},
        rows_{(count + columns_ - 1) / columns_}, pitch_{columns_ * tile_.width * pixel_bytes_},
        pixels_(pitch_ * rows_ * tile_.height) {}

  /// A tile is the wall's memory from its corner on, at the wall's pitch.
  mjpegcl::Output tile(std::size_t number) {
    const std::size_t corner =
        number / columns_ * tile_.height * pitch_ + number % columns_ * tile_.width * pixel_bytes_;
    const std::array planes{mjpegcl::HostPlane{std::span{pixels_}.subspan(corner), pitch_}};
    return {.upright = true,
            .size = tile_,
            .fit = mjpegcl::Fit::pad,
            .destination = mjpegcl::host_destination(planes)};
  }

  void print() const {
    std::cout << "P6 " << columns_ * tile_.width << ' ' << rows_ * tile_.height << " 255\n";
    std::cout.write(reinterpret_cast<const char*>(pixels_.data()), std::ssize(pixels_)).flush();
  }

private:
  static constexpr mjpegcl::Size tile_{320, 180};
  static constexpr std::size_t pixel_bytes_ = 3;

  std::size_t columns_;
  std::size_t rows_;
  std::size_t pitch_;
  std::vector<std::uint8_t> pixels_;
};

/// A clip that has ended, or whose frame fails, leaves its last picture on the wall.
void show_every_frame(const Inputs& inputs, Wall& wall, mjpegcl::Decoder& decoder) {
  std::vector<mjpegcl::Reader> clips;
  for (const std::string& input : inputs) clips.emplace_back(input);
  while (true) {
    std::vector<mjpegcl::Packet> packets;
    for (std::size_t clip = 0; clip < clips.size(); ++clip) {
      if (std::optional<mjpegcl::Packet> packet = clips[clip].next()) {
        packet->outputs = {wall.tile(clip)};
        packets.push_back(std::move(*packet));
      }
    }
    if (packets.empty()) return;
    decoder.decode(packets);
    wall.print();
  }
}

/// 25 pictures a second, each with every camera's newest frame.
void show_live(const Inputs& inputs, Wall& wall, mjpegcl::Decoder& decoder) {
  using Clock = std::chrono::steady_clock;
  mjpegcl::Cameras cameras{decoder};
  const auto tell = [](const mjpegcl::Error& error) {
    std::cerr << error.what() + std::string{"\n"};
  };
  for (std::size_t number = 0; number < inputs.size(); ++number) {
    cameras.add(inputs[number], {.outputs = {wall.tile(number)}, .reader = {.on_trouble = tell}});
  }
  while (std::cout) {
    const auto due = Clock::now() + std::chrono::milliseconds{40};
    while (Clock::now() < due) cameras.next(due - Clock::now());
    wall.print(); // A tile that is being drawn just now may show parts of two frames.
  }
}

} // namespace

int main(int argc, char** argv) try {
  const Inputs inputs{argv + 1, argv + argc};
  if (inputs.empty()) throw std::invalid_argument{"usage: example-mosaic INPUT..."};
  const bool has_camera = std::ranges::any_of(inputs, [](const std::string& input) {
    return input.find("://") != input.npos || input.starts_with("/dev/video");
  });
  Wall wall{inputs.size()};
  mjpegcl::Decoder decoder;
  (has_camera ? show_live : show_every_frame)(inputs, wall, decoder);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
