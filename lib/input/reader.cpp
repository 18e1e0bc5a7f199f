#include <mjpegcl/reader.hpp>

#include "input/address.hpp"
#include "input/source.hpp"

#include <mjpegcl/probe.hpp>

#include <numeric>
#include <utility>

namespace mjpegcl {
namespace {

using namespace input;

std::unique_ptr<Source> open_source(std::span<const std::string> inputs,
                                    const ReaderOptions& options) {
  const std::string& input = inputs.front();
  const NameKind kind = kind_of(input);
  std::error_code told_on_opening;
  if (inputs.size() > 1 ||
      (kind == NameKind::file && std::filesystem::is_directory(input, told_on_opening))) {
    return open_files(inputs, options);
  }
  if (kind == NameKind::rtsp) return open_rtsp(input, options);

  auto stream = kind == NameKind::http ? open_http(input, options)
                                       : std::make_unique<FileStream>(input, options);
  const auto format = sniff(*stream);
  if (!format) return open_raw(std::move(stream), options);
  if (format->demuxer != nullptr) return open_container(std::move(stream), *format, options);
  throw Error{ErrorCode::unsupported,
              stream->name() + ": " + std::string{format->title} + " is not a supported input"};
}

std::optional<Ratio> jfif_aspect(const Packet& packet, const Limits& limits) try {
  const FrameInfo frame = probe(packet.data, limits);
  if (frame.aspect_width == 0 || frame.aspect_height == 0) return {};
  const int common = std::gcd(frame.aspect_width, frame.aspect_height);
  return Ratio{frame.aspect_width / common, frame.aspect_height / common};
} catch (const Error&) {
  return {}; // The decoder will say what is wrong with the frame.
}

Packet join_fields(const Packet& first, const std::optional<Packet>& second, FieldOrder order) {
  std::vector<std::uint8_t> bytes{first.data.begin(), first.data.end()};
  if (second) bytes.insert(bytes.end(), second->data.begin(), second->data.end());
  Packet frame = Packet::from(std::move(bytes));
  frame.timestamp = first.timestamp / 2;
  frame.tag = first.tag;
  frame.field_order = order;
  return frame;
}

} // namespace

struct Reader::State {
  StreamInfo info;
  std::unique_ptr<Source> source; ///< Null once interrupted.
  /// Other than progressive: the source gives single fields, in this order.
  FieldOrder pairing = FieldOrder::progressive;
  std::optional<Packet> ahead; ///< The first packet, or one that a full decoder did not take.
  std::size_t file_index = 0;
  bool has_fed_all = false;
  std::exception_ptr feeding_error;

  std::optional<Packet> read() {
    auto packet = source->next();
    if (!packet) return {};
    file_index = source->file_index();
    if (pairing == FieldOrder::progressive) return packet;
    return join_fields(*packet, source->next(), pairing);
  }

  void open(std::span<const std::string> inputs, const ReaderOptions& options) {
    info.name = display_name(inputs.front());
    if (inputs.size() > 1) info.name += " and " + std::to_string(inputs.size() - 1) + " more";
    if (kind_of(inputs.front()) == NameKind::file) info.files = {inputs.front()};
    source = open_source(inputs, options);
    source->describe(info);

    const bool has_container = info.time_base.has_value();
    if (!has_container) pairing = options.field_order.value_or(FieldOrder::progressive);
    ahead = read();
    if (!ahead) throw Error{ErrorCode::invalid_data, info.name + ": no JPEG frames in it"};
    if (options.field_order || ahead->field_order != FieldOrder::progressive)
      info.field_order = ahead->field_order;
    if (!info.pixel_aspect) info.pixel_aspect = jfif_aspect(*ahead, options.limits);
  }
};

Reader::Reader(const std::string& input, const ReaderOptions& options)
    : Reader{std::span{&input, 1}, options} {}

Reader::Reader(std::span<const std::string> inputs, const ReaderOptions& options)
    : state_{std::make_unique<State>()} {
  if (inputs.empty()) throw Error{ErrorCode::invalid_argument, "no input was named"};
  try {
    state_->open(inputs, options);
  } catch (const Interrupted&) {
    state_->source.reset();
  }
}

Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

std::optional<Packet> Reader::next() try {
  if (state_->ahead) return std::exchange(state_->ahead, std::nullopt);
  return state_->source ? state_->read() : std::nullopt;
} catch (const Interrupted&) {
  state_->source.reset();
  return {};
}

std::optional<Frame> Reader::decode(Decoder& decoder) {
  State& state = *state_;
  while (!state.has_fed_all && !(state.info.is_live && decoder.frames_in_flight() > 0)) {
    try {
      state.ahead = next();
    } catch (const Error&) {
      state.feeding_error = std::current_exception();
    }
    state.has_fed_all = !state.ahead;
    if (state.has_fed_all || !decoder.send(*state.ahead)) break;
    state.ahead.reset();
  }
  std::optional<Frame> frame = decoder.receive();
  if (!frame && state.feeding_error) std::rethrow_exception(state.feeding_error);
  return frame;
}

const StreamInfo& Reader::info() const {
  return state_->info;
}

std::size_t Reader::file_index() const {
  return state_->file_index;
}

std::uint64_t Reader::missing_frames() const {
  return state_->source ? state_->source->missing_frames() : 0;
}

} // namespace mjpegcl
