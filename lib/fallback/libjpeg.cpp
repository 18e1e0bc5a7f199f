#include "fallback/libjpeg.hpp"

#include "jpeg/coefficient_reader.hpp"
#include "jpeg/scan_bytes.hpp"
#include "layout.h"

#include <fmt/core.h>

#include <csetjmp>
#include <cstdio>
#include <vector>

#include <jpeglib.h>
// It needs jpeglib.h first.
#include <jerror.h>

namespace mjpegcl {

std::string_view libjpeg_version() {
  constexpr int number = LIBJPEG_TURBO_VERSION_NUMBER;
  static const std::string text =
      fmt::format("{}.{}.{}", number / 1000000, number / 1000 % 1000, number % 1000);
  return text;
}

namespace fallback {

using jpeg::Damage;

namespace {

/// How libjpeg's `struct jpeg_entropy_decoder` begins, in every version since 6b. Its header is
/// private, and not every distribution installs it.
struct EntropyDecoder {
  void (*start_pass)(j_decompress_ptr info);
  boolean (*decode_mcu)(j_decompress_ptr info, JBLOCKROW* blocks);
};
static_assert(LIBJPEG_TURBO_VERSION_NUMBER < 4'000'000, "hold EntropyDecoder against jpegint.h");

} // namespace

struct Libjpeg::State {
  jpeg_decompress_struct info{};
  jpeg_error_mgr errors{};
  jpeg_progress_mgr progress{};
  std::jmp_buf escape{};
  Bytes jpeg;
  const std::uint8_t* scan = nullptr;
  std::optional<jpeg::CoefficientReader> coefficients;
  int max_scans = 0;
  bool reached_end = false;
  Damage damage = Damage::none;

  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { jpeg_destroy_decompress(&info); }

  static State& of(j_common_ptr common) { return *static_cast<State*>(common->client_data); }

  /// libjpeg-turbo leaves by longjmp, so `work` may hold nothing that has a destructor.
  template <typename Work>
  void call(Work work) {
    if (setjmp(escape) != 0) throw_error();
    work();
  }

  [[noreturn]] void throw_error() {
    if (info.input_scan_number > max_scans) {
      throw Error{ErrorCode::limit_exceeded,
                  fmt::format("the frame has more scans than the limit of {}", max_scans)};
    }
    std::array<char, JMSG_LENGTH_MAX> text{};
    errors.format_message(reinterpret_cast<j_common_ptr>(&info), text.data());
    throw Error{errors.msg_code == JERR_OUT_OF_MEMORY ? ErrorCode::out_of_memory
                                                      : ErrorCode::invalid_data,
                fmt::format("libjpeg-turbo: {}", text.data())};
  }

  void note_warning() {
    reached_end |= errors.msg_code == JWRN_JPEG_EOF;
    if (damage != Damage::none) return;
    switch (errors.msg_code) {
    case JWRN_HIT_MARKER: damage = Damage::ends_early; break;
    case JWRN_MUST_RESYNC: damage = Damage::bad_restart; break;
    case JWRN_ARITH_BAD_CODE:
    case JWRN_BOGUS_PROGRESSION:
    case JWRN_HUFF_BAD_CODE: damage = Damage::bad_code; break;
    case JWRN_EXTRANEOUS_DATA:
      if (skipped_too_much(errors.msg_parm.i[0])) damage = Damage::spare_bytes;
      break;
    default: break;
    }
  }

  /// Whether the bytes just passed over are more than a camera's habit. Junk among headers is one.
  [[nodiscard]] bool skipped_too_much(std::ptrdiff_t count) const {
    const std::uint8_t* end = reached_end ? jpeg.data() + jpeg.size() : info.src->next_input_byte;
    return end > scan &&
           layout::too_many_spare_bytes(end - std::min(count, end - scan), layout::IN_ORDER, 0,
                                        std::min(count, end - scan));
  }

  void start() {
    call([&] { jpeg_start_decompress(&info); });
    if (coefficients) reinterpret_cast<EntropyDecoder*>(info.entropy)->decode_mcu = read_mcu;
  }

  /// Takes the place of libjpeg-turbo's Huffman decoder, which is slower than ours. The blocks come
  /// zeroed, or are null for an MCU that is being skipped.
  static boolean read_mcu(j_decompress_ptr info, JBLOCKROW* blocks) {
    State& state = *static_cast<State*>(info->client_data);
    state.coefficients.value().read(blocks, info->blocks_in_MCU);
    return TRUE;
  }

  [[nodiscard]] bool is_in_vain() const { return coefficients && coefficients->has_failed(); }

  /// Nothing else checks an arithmetic scan, so it is read past the last row that is wanted.
  [[nodiscard]] bool must_read_on() const {
    return info.arith_code != 0 && info.output_scanline < info.output_height;
  }

  /// If the data is cut between two scans or inside an arithmetic one, libjpeg-turbo warns only
  /// that the file has ended.
  [[nodiscard]] bool cut_silently() const {
    if (!reached_end) return false;
    if (info.arith_code != 0) return true;
    for (int index = 0; index < info.num_components; ++index) {
      if (info.comp_info[index].quant_table == nullptr) return true; // It was in no scan.
      if (info.coef_bits != nullptr &&
          std::ranges::any_of(info.coef_bits[index], [](int bits) { return bits != 0; })) {
        return true;
      }
    }
    return false;
  }
};

Libjpeg::Libjpeg(const CodedPicture& coded, int scale) : state_{std::make_unique<State>()} {
  State& state = *state_;
  jpeg_decompress_struct& info = state.info;
  state.jpeg = coded.header.jpeg;
  state.scan = coded.header.scan.data();
  if (coded.huffman != nullptr) {
    state.coefficients.emplace(coded.huffman->read(coded.header), coded.header.pattern());
  }
  state.max_scans = coded.limits.max_scans;
  info.client_data = &state;
  info.err = jpeg_std_error(&state.errors);
  state.errors.error_exit = [](j_common_ptr common) { std::longjmp(State::of(common).escape, 1); };
  state.errors.emit_message = [](j_common_ptr common, int level) {
    if (level < 0) State::of(common).note_warning();
  };
  state.progress.progress_monitor = [](j_common_ptr common) {
    State& self = State::of(common);
    if (self.info.input_scan_number > self.max_scans) std::longjmp(self.escape, 1);
  };
  state.call([&] {
    jpeg_create_decompress(&info);
    info.progress = &state.progress;
    jpeg_mem_src(&info, state.jpeg.data(), state.jpeg.size());
    jpeg_read_header(&info, TRUE);
  });
  info.scale_denom = scale;
}

Libjpeg::~Libjpeg() = default;

void Libjpeg::read_pixels(Pixels pixels, const Rect& rect, Rows out) {
  constexpr std::array spaces{JCS_EXT_RGB,   JCS_EXT_BGR, JCS_EXT_RGBA, JCS_EXT_BGRA,
                              JCS_GRAYSCALE, JCS_YCbCr,   JCS_CMYK};
  State& state = *state_;
  jpeg_decompress_struct& info = state.info;
  info.out_color_space = spaces.at(static_cast<std::size_t>(pixels));
  state.start();

  // libjpeg-turbo takes the edge of its own crop for the picture's. For upsampling, a margin of an
  // MCU makes up for that. Progressive frames may be smoothed too, so they get whole rows. So do
  // those with chroma that is both enlarged and upsampled, which version 2.1 crops wrongly.
  const bool needs_whole_rows =
      info.progressive_mode != 0 ||
      (info.scale_denom > 1 && std::max(info.max_h_samp_factor, info.max_v_samp_factor) == 4);
  const int margin = jpeg::block_side * info.max_h_samp_factor;
  JDIMENSION left = std::max(rect.x - margin, 0);
  JDIMENSION width = std::min<JDIMENSION>(rect.x + rect.width + margin, info.output_width) - left;
  state.call([&] {
    if (needs_whole_rows) {
      left = 0;
    } else if (width < info.output_width) {
      jpeg_crop_scanline(&info, &left, &width);
    }
    if (rect.y > 0) jpeg_skip_scanlines(&info, rect.y);
  });

  const std::size_t pixel_bytes = info.output_components;
  // libjpeg-turbo's SIMD code writes an aligned row past the cache, and then waits for memory to
  // take it. A row that is not aligned stays in the cache, and our copy of it need not wait. That
  // saves a tenth of the time. The benchmark's peer must be plain libjpeg-turbo, so it does not get
  // this optimisation.
  constexpr std::size_t misalignment = 8;
  std::vector<std::uint8_t> own_row(misalignment + info.output_width * pixel_bytes);
  const bool is_direct =
      !state.coefficients && static_cast<JDIMENSION>(rect.width) == info.output_width;
  state.call([&] {
    for (int y = 0; y < rect.height && !state.is_in_vain(); ++y) {
      JSAMPROW row = is_direct ? out[y] : &own_row[misalignment];
      jpeg_read_scanlines(&info, &row, 1);
      if (!is_direct)
        jpeg::stream(row + (rect.x - left) * pixel_bytes, out[y], rect.width * pixel_bytes);
    }
    JSAMPROW unused = own_row.data();
    while (state.must_read_on()) jpeg_read_scanlines(&info, &unused, 1);
  });
  jpeg::finish_streaming();
}

void Libjpeg::read_planes(const picture::Geometry& geometry, int end_row,
                          std::span<const Rows> out) {
  State& state = *state_;
  jpeg_decompress_struct& info = state.info;
  info.raw_data_out = TRUE;
  info.out_color_space = info.jpeg_color_space;
  state.start();

  constexpr int most_rows = MAX_SAMP_FACTOR * jpeg::block_side;
  std::array<std::array<JSAMPROW, most_rows>, max_planes> rows{};
  std::array<JSAMPARRAY, max_planes> planes{rows[0].data(), rows[1].data(), rows[2].data()};
  state.call([&] {
    for (int mcu_row = 0; static_cast<int>(info.output_scanline) < end_row || state.must_read_on();
         ++mcu_row) {
      for (std::size_t index = 0; index < geometry.component_count; ++index) {
        const picture::ComponentPlane& plane = geometry.components[index];
        const int count = info.comp_info[index].v_samp_factor * plane.block_size;
        const int last = static_cast<int>(plane.padded_rows) - 1;
        for (int row = 0; row < count; ++row) {
          rows[index][row] = out[index][std::min(mcu_row * count + row, last)];
        }
      }
      jpeg_read_raw_data(&info, planes.data(), most_rows);
    }
  });
}

Damage Libjpeg::damage() const {
  return state_->damage == Damage::none && state_->cut_silently() ? Damage::ends_early
                                                                  : state_->damage;
}

} // namespace fallback
} // namespace mjpegcl
