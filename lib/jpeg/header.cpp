#include "jpeg/header.hpp"

#include "jpeg/markers.hpp"

namespace mjpegcl::jpeg {

std::array<int, block_samples> Component::quantizer_values() const {
  std::array<int, block_samples> values{};
  if (quantizers.size() == values.size()) {
    std::copy_n(quantizers.begin(), values.size(), values.begin());
  } else {
    for (std::size_t zigzag = 0; zigzag < values.size(); ++zigzag)
      values[zigzag] = read_u16(&quantizers[2 * zigzag]);
  }
  return values;
}

int Header::blocks_in_mcu() const {
  int blocks = 0;
  for (const Component& component : components()) blocks += component.blocks_in_mcu();
  return blocks;
}

McuPattern Header::pattern() const {
  McuPattern mcu;
  for (std::uint32_t index = 0; index < component_count; ++index) {
    for (int block = 0; block < component_slots[index].blocks_in_mcu(); ++block, ++mcu.places) {
      mcu.components |= index << 2 * mcu.places;
      mcu.pairs |= component_slots[index].table_pair << 2 * mcu.places;
    }
  }
  const auto repeats_after = [&](std::uint32_t period) {
    const std::uint32_t overlap = (1U << 2 * (mcu.places - period)) - 1;
    return mcu.places % period == 0 && mcu.pairs >> 2 * period == (mcu.pairs & overlap);
  };
  while (!repeats_after(mcu.period)) ++mcu.period;
  return mcu;
}

bool Header::same_shape(const Header& other) const {
  return width == other.width && height == other.height && color_space == other.color_space &&
         is_cmyk == other.is_cmyk &&
         std::ranges::equal(components(), other.components(), {}, &Component::sampling,
                            &Component::sampling);
}

Bytes next_jpeg(const Header& first) {
  const Bytes rest = first.scan;
  bool ended = false;
  for (std::size_t at = find_marker(rest, 0); at < rest.size(); at = find_marker(rest, at)) {
    const std::uint8_t code = rest[at + 1];
    if (code == marker::soi) return rest.subspan(at);
    ended |= code == marker::eoi;
    at += 2;
    // Segments between scans may hold anything. What follows EOI is only padding.
    if (!ended && !stands_alone(code) && at + 2 <= rest.size() && !first.libjpeg_reason.empty()) {
      at += read_u16(&rest[at]);
    }
  }
  return {};
}

} // namespace mjpegcl::jpeg
