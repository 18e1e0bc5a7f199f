#include "input/source.hpp"

#include "input/address.hpp"

namespace mjpegcl::input {
namespace {

/// Makes one frame of each two JPEGs of a source that has no container to do so.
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

    // A second field that is lost leaves a frame that the decoder calls damaged.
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

} // namespace

std::unique_ptr<Source> open_source(std::span<const std::string> inputs,
                                    const ReaderOptions& options) {
  const std::string& input = inputs.front();
  const NameKind kind = kind_of(input);
  std::error_code told_on_opening;
  if (inputs.size() > 1 ||
      (kind == NameKind::file && std::filesystem::is_directory(input, told_on_opening))) {
    return pair_fields(open_files(inputs, options), options);
  }
  if (kind == NameKind::rtsp) return open_rtsp(input, options);

  auto stream = kind == NameKind::http ? open_http(input, options)
                                       : std::make_unique<FileStream>(input, options);
  auto format = sniff(*stream);
  if (!format && !starts_as_raw_stream(*stream)) format = probe_container(*stream);
  if (!format) return pair_fields(open_raw(std::move(stream), options), options);
  if (format->demuxer != nullptr) return open_container(std::move(stream), *format, options);
  throw Error{ErrorCode::unsupported,
              stream->name() + ": " + std::string{format->title} + " is not a supported input"};
}

} // namespace mjpegcl::input
