#include "c_api/convert.hpp"

namespace mjpegcl::c_api {
namespace {

using std::chrono::milliseconds;

/// The C constants are the ABI. These enums are cast to and from them, so their order is fixed too.
template <typename Enum>
constexpr bool same(Enum value, int constant) {
  return static_cast<int>(value) == constant;
}
static_assert(same(PixelFormat::yuv420p, MJPEGCL_FORMAT_YUV420P));
static_assert(same(PixelFormat::rgb_planar, MJPEGCL_FORMAT_RGB_PLANAR));
static_assert(same(SampleType::float32, MJPEGCL_SAMPLE_FLOAT32));
static_assert(same(Fit::crop, MJPEGCL_FIT_CROP));
static_assert(same(Filter::lanczos, MJPEGCL_FILTER_LANCZOS));
static_assert(same(Orientation::rotate_270, MJPEGCL_ORIENTATION_ROTATE_270));
static_assert(same(Route::libjpeg, MJPEGCL_ROUTE_LIBJPEG));
static_assert(same(Status::failed, MJPEGCL_STATUS_FAILED));
static_assert(same(Memory::cuda, MJPEGCL_MEMORY_CUDA));
static_assert(same(ColorSpace::rgb, MJPEGCL_COLOR_RGB));
static_assert(same(FieldOrder::bottom_first, MJPEGCL_BOTTOM_FIELD_FIRST));
static_assert(same(DeviceType::other, MJPEGCL_DEVICE_OTHER));
static_assert(same(LogLevel::warning, MJPEGCL_LOG_WARNING - MJPEGCL_LOG_DEBUG));
static_assert(max_planes == MJPEGCL_MAX_PLANES);

/// The enumerator that `constant` stands for, where the C constants begin at `first`.
template <typename Enum>
Enum enum_from_c(std::int32_t constant, Enum last, const char* name, std::int32_t first = 0) {
  if (constant < first || constant > first + static_cast<std::int32_t>(last)) {
    refuse(std::string{name} + " cannot be " + std::to_string(constant));
  }
  return static_cast<Enum>(constant - first);
}

std::optional<Range> range_from_c(mjpegcl_range range, const char* name) {
  if (range == MJPEGCL_RANGE_AUTO) return std::nullopt;
  return enum_from_c(range, Range::limited, name, MJPEGCL_RANGE_FULL);
}

std::optional<ColorMatrix> matrix_from_c(mjpegcl_matrix matrix) {
  if (matrix == MJPEGCL_MATRIX_AUTO) return std::nullopt;
  return enum_from_c(matrix, ColorMatrix::bt709, "matrix", MJPEGCL_MATRIX_BT601);
}

constexpr mjpegcl_matrix matrix_to_c(ColorMatrix matrix) {
  return matrix == ColorMatrix::bt709 ? MJPEGCL_MATRIX_BT709 : MJPEGCL_MATRIX_BT601;
}

template <typename Crop>
std::optional<Rect> crop_from_c(const Crop& given) {
  const Rect crop{given.x, given.y, given.width, given.height};
  return crop != Rect{} ? std::optional{crop} : std::nullopt;
}

template <typename Number>
void set_unless_zero(Number& option, Number given) {
  if (given != 0) option = given;
}

std::optional<Loss> loss_from_c(const mjpegcl_packet& packet) {
  if (packet.lost_frames == 0) return std::nullopt;
  return Loss{&required(packet.loss_cause, "packet->loss_cause"), packet.lost_frames};
}

mjpegcl_plane to_c(const Plane& plane) {
  return {.data = plane.data,
          .pitch = plane.pitch,
          .row_bytes = plane.row_bytes,
          .width = plane.width,
          .height = plane.height,
          .horizontal_subsampling = plane.subsampling.horizontal,
          .vertical_subsampling = plane.subsampling.vertical};
}

} // namespace

FrameHandle::FrameHandle(Frame&& decoded)
    : mjpegcl_frame{.status = static_cast<mjpegcl_status>(decoded.status),
                    .error = result_of(decoded.error),
                    .reason = nullptr,
                    .index = decoded.index,
                    .timestamp = decoded.timestamp,
                    .tag = decoded.tag,
                    .stream = decoded.stream,
                    .route = static_cast<mjpegcl_route>(decoded.route),
                    .width = decoded.width,
                    .height = decoded.height,
                    .format = static_cast<mjpegcl_format>(decoded.format),
                    .color_space = static_cast<mjpegcl_color_space>(decoded.color_space),
                    .range = to_c(decoded.range),
                    .field_order = static_cast<mjpegcl_field_order>(decoded.field_order),
                    .memory = static_cast<mjpegcl_memory>(decoded.memory),
                    .plane_count = static_cast<std::uint32_t>(decoded.plane_count),
                    .planes = {},
                    .lost_frames = decoded.lost_frames,
                    .sample_type = static_cast<mjpegcl_sample_type>(decoded.sample_type),
                    .matrix = matrix_to_c(decoded.matrix),
                    .orientation = static_cast<mjpegcl_orientation>(decoded.orientation),
                    .output_count = static_cast<std::uint32_t>(decoded.output_count())},
      frame{std::move(decoded)} {
  reason = frame.reason.c_str();
  for (std::size_t plane = 0; plane < plane_count; ++plane) {
    planes[plane] = to_c(frame.planes[plane]);
  }
}

Orientation orientation_from_c(mjpegcl_orientation orientation) {
  return std::max(enum_from_c(orientation, Orientation::rotate_270, "orientation"),
                  Orientation::none);
}

Output output_from_c(const mjpegcl_output& c) {
  Output output{.format = enum_from_c(c.format, PixelFormat::rgb_planar, "format"),
                .memory = enum_from_c(c.memory, Memory::cuda, "memory"),
                .range = range_from_c(c.range, "range"),
                .upright = c.upright != 0,
                .crop = crop_from_c(c.crop),
                .size = {c.width, c.height},
                .fit = enum_from_c(c.fit, Fit::crop, "fit"),
                .filter = enum_from_c(c.filter, Filter::lanczos, "filter"),
                .pad_color = std::to_array(c.pad_color),
                .mirror = c.mirror != 0,
                .sample_type = enum_from_c(c.sample_type, SampleType::float32, "sample_type"),
                .mean = std::to_array(c.mean),
                .destination = c.destination != nullptr ? c.destination->destination : nullptr};
  set_unless_zero(output.scale, c.scale);
  for (std::size_t channel = 0; channel < output.deviation.size(); ++channel) {
    set_unless_zero(output.deviation[channel], c.deviation[channel]);
  }
  return output;
}

Packet from_c(const mjpegcl_packet& packet) {
  return {.data = required_array(packet.data, packet.size, "packet->data"),
          .timestamp = packet.timestamp,
          .tag = packet.tag,
          .stream = packet.stream,
          .field_order = enum_from_c(packet.field_order, FieldOrder::bottom_first, "field_order"),
          .hidden_rows = packet.hidden_rows,
          .orientation = orientation_from_c(packet.orientation),
          .matrix = matrix_from_c(packet.matrix).value_or(ColorMatrix::bt601),
          .has_fourcc = packet.has_fourcc != 0,
          .is_live = packet.is_live != 0,
          .loss = loss_from_c(packet),
          .destination = packet.destination != nullptr ? packet.destination->destination : nullptr,
          .outputs = read_sized_array(packet.outputs, packet.output_count, "packet->outputs",
                                      output_from_c)};
}

mjpegcl_result hand_out_or(mjpegcl_result result,
                           const std::function<std::optional<Packet>()>& take,
                           mjpegcl_packet* target) {
  stated_size(target, "packet"); // Checked before a packet is taken, which a refusal would lose.
  std::optional<Packet> taken = take();
  if (!taken) return result;
  auto packet = std::make_unique<Packet>(std::move(*taken));
  write_sized({.struct_size = 0,
               .data = packet->data.data(),
               .size = packet->data.size(),
               .release = [](void* kept) { delete static_cast<Packet*>(kept); },
               .owner = nullptr,
               .timestamp = packet->timestamp,
               .tag = packet->tag,
               .stream = packet->stream,
               .field_order = static_cast<mjpegcl_field_order>(packet->field_order),
               .hidden_rows = packet->hidden_rows,
               .destination = nullptr,
               .lost_frames = packet->loss ? packet->loss->frames : 0,
               .loss_cause = packet->loss ? packet->loss->cause.c_str() : nullptr,
               .orientation = static_cast<mjpegcl_orientation>(packet->orientation),
               .matrix = matrix_to_c(packet->matrix),
               .has_fourcc = packet->has_fourcc ? 1 : 0,
               .output_count = 0,
               .outputs = nullptr,
               .is_live = packet->is_live ? 1 : 0,
               .reserved = 0},
              target, "packet");
  target->owner = packet.release();
  return MJPEGCL_OK;
}

mjpegcl_result hand_out_or(mjpegcl_result result, std::optional<Frame>&& frame,
                           const mjpegcl_frame*& target) {
  if (!frame) return result;
  target = new FrameHandle{std::move(*frame)};
  return MJPEGCL_OK;
}

Limits limits_from_c(const mjpegcl_options* given) {
  Limits limits;
  if (given == nullptr) return limits;
  const mjpegcl_options c = read_sized(given, "options");
  set_unless_zero(limits.max_width, c.max_width);
  set_unless_zero(limits.max_height, c.max_height);
  set_unless_zero(limits.max_packet_bytes, c.max_packet_bytes);
  set_unless_zero(limits.max_scans, c.max_scans);
  return limits;
}

Options options_from_c(const mjpegcl_options* given) {
  if (given == nullptr) return {};
  const mjpegcl_options c = read_sized(given, "options");
  Options options{.format = enum_from_c(c.format, PixelFormat::rgb_planar, "format"),
                  .memory = enum_from_c(c.memory, Memory::cuda, "memory"),
                  .crop = crop_from_c(c.crop),
                  .input_range = range_from_c(c.input_range, "input_range"),
                  .output_range = range_from_c(c.output_range, "output_range"),
                  .size = {c.width, c.height},
                  .fit = enum_from_c(c.fit, Fit::crop, "fit"),
                  .filter = enum_from_c(c.filter, Filter::lanczos, "filter"),
                  .upright = c.upright != 0,
                  .matrix = matrix_from_c(c.matrix),
                  .route = enum_from_c(c.route, Route::libjpeg, "route"),
                  .threads = c.threads,
                  .batch = c.batch,
                  .max_frames_in_flight = c.max_frames_in_flight,
                  .memory_budget = c.memory_budget,
                  .limits = limits_from_c(given),
                  .log_level =
                      enum_from_c(c.log_level, LogLevel::error, "log_level", MJPEGCL_LOG_DEBUG)};
  set_unless_zero(options.scale, c.scale);
  if (c.device != nullptr) options.device = c.device;
  if (c.context != nullptr) options.context = c.context->context;
  if (c.kernel_cache != nullptr) options.kernel_cache = c.kernel_cache;
  if (c.held_frames_timeout_ms != 0) {
    options.held_frames_timeout = milliseconds{std::max(c.held_frames_timeout_ms, 0)};
  }
  if (c.log != nullptr) {
    options.log = [log = c.log, user = c.log_user](LogLevel level, std::string_view message) {
      log(user, static_cast<int>(level) + MJPEGCL_LOG_DEBUG, std::string{message}.c_str());
    };
  }
  return options;
}

} // namespace mjpegcl::c_api
