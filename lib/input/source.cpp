#include "input/source.hpp"

#include "input/address.hpp"

#include <mjpegcl/probe.hpp>

#include <numeric>

namespace mjpegcl::input {
namespace {

/// Joins each two JPEGs into one interlaced frame, for a source that has no container to pair them.
class FieldPairs final : public Source {
public:
  FieldPairs(std::unique_ptr<Source> fields, FieldOrder order)
      : fields_{std::move(fields)}, order_{order} {}

  std::optional<Packet> next() override {
    std::optional<Packet> frame = fields_->next();
    if (!frame) return {};
    file_index_ = fields_->file_index();
    const std::optional<Packet> second = fields_->next();
    if (frame->loss) return frame;

    // If the second field is lost, the frame has only its first, and the decoder reports it as
    // damaged.
    std::vector<std::uint8_t> bytes{frame->data.begin(), frame->data.end()};
    if (second) bytes.insert(bytes.end(), second->data.begin(), second->data.end());
    Packet both = Packet::from(std::move(bytes));
    frame->data = both.data;
    frame->owner = std::move(both.owner);
    frame->field_order = order_;
    return frame;
  }

  void describe(StreamInfo& info) const override { fields_->describe(info); }
  [[nodiscard]] bool is_timed_by_arrival() const override { return fields_->is_timed_by_arrival(); }
  [[nodiscard]] std::size_t file_index() const override { return file_index_; }

private:
  std::unique_ptr<Source> fields_;
  FieldOrder order_;
  std::size_t file_index_ = 0;
};

/// Pairs the JPEGs of a source that has no container, if the options say that they are fields.
std::unique_ptr<Source> pair_fields(std::unique_ptr<Source> source, const ReaderOptions& options) {
  const FieldOrder order = options.field_order.value_or(FieldOrder::progressive);
  if (order == FieldOrder::progressive) return source;
  return std::make_unique<FieldPairs>(std::move(source), order);
}

std::optional<Ratio> jfif_aspect(const Packet& packet, const Limits& limits) try {
  const FrameInfo frame = probe(packet.data, limits);
  if (frame.aspect_width == 0 || frame.aspect_height == 0) return {};
  const int common = std::gcd(frame.aspect_width, frame.aspect_height);
  return Ratio{frame.aspect_width / common, frame.aspect_height / common};
} catch (const Error&) {
  return {}; // The decoder will say what is wrong with the frame.
}

} // namespace

void describe_by_first_packet(const Packet& first, const ReaderOptions& options, StreamInfo& info) {
  if (first.field_order != FieldOrder::progressive) info.field_order = first.field_order;
  info.field_order = options.field_order.value_or(info.field_order);
  if (!info.pixel_aspect) info.pixel_aspect = jfif_aspect(first, options.limits);
}

std::unique_ptr<Source> open_source(std::span<const std::string> inputs,
                                    const ReaderOptions& options) {
  const bool goes_on = options.reconnect || options.snapshot_interval.count() > 0;
  if (inputs.size() > 1 && (goes_on || options.recover)) {
    throw Error{ErrorCode::invalid_argument,
                "only one input can be reconnected, polled or recovered"};
  }
  return goes_on ? open_reconnecting(inputs.front(), options) : open_connection(inputs, options);
}

std::unique_ptr<Source> open_connection(std::span<const std::string> inputs,
                                        const ReaderOptions& options) {
  const std::string& input = inputs.front();
  const NameKind kind = kind_of(input);
  std::error_code told_on_opening;
  if (inputs.size() > 1 ||
      (kind == NameKind::file && std::filesystem::is_directory(input, told_on_opening))) {
    return pair_fields(open_files(inputs, options), options);
  }
  if (kind == NameKind::rtsp) return open_rtsp(input, options);
  if (kind == NameKind::webcam) return open_webcam(input, options);

  auto stream = kind == NameKind::http ? open_http(input, options)
                                       : std::make_unique<FileStream>(input, options);
  if (options.recover) return pair_fields(open_for_recovery(std::move(stream), options), options);
  auto format = sniff(*stream);
  if (!format && !starts_as_raw_stream(*stream)) format = probe_container(*stream);
  if (!format) return pair_fields(open_raw(std::move(stream), options), options);
  if (format->demuxer != nullptr) return open_container(std::move(stream), *format, options);
  throw Error{ErrorCode::unsupported,
              stream->name() + ": " + std::string{format->title} + " is not a supported input"};
}

} // namespace mjpegcl::input
