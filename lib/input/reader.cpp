#include <mjpegcl/reader.hpp>

#include "input/address.hpp"
#include "input/time/receiver.hpp"
#include "input/time/timing.hpp"

#include <utility>

namespace mjpegcl {

using namespace input;

struct Reader::State {
  StreamInfo info;
  std::unique_ptr<Source> source; ///< Null once interrupted.
  std::deque<Packet> ahead;       ///< Packets that were read while opening.
  std::exception_ptr failure; ///< A failure met while opening. It is thrown after those packets.
  std::size_t file_index = 0;
  std::uint64_t frames = 0; ///< The frames returned so far, lost ones included.
  std::uint64_t lost_frames = 0;

  // For decode().
  std::optional<Packet> unsent;
  bool has_fed_all = false;
  std::exception_ptr feeding_error;

  void open(std::span<const std::string> inputs, const ReaderOptions& options) {
    info.name = display_name(inputs.front());
    if (inputs.size() > 1) info.name += " and " + std::to_string(inputs.size() - 1) + " more";
    if (kind_of(inputs.front()) == NameKind::file) info.files = {inputs.front()};

    const auto interruption = std::make_shared<Interruption>();
    interruption->app_asks = options.interrupted;
    ReaderOptions source_options = options;
    source_options.interrupted = [interruption] { return interruption->is_due(); };
    source = open_source(inputs, source_options);
    read_first_packet(options);
    if (!info.time_base) return;

    const bool is_timed_by_arrival = source->is_timed_by_arrival();
    Timestamps timestamps{source->indexed_timestamps()};
    timestamps.are_all = !timestamps.values.empty();
    if (info.is_live) source = std::make_unique<Receiver>(std::move(source), interruption);
    if (!timestamps.are_all) read_ahead(options, is_timed_by_arrival, timestamps);
    if (!timestamps.are_all && !info.is_live && options.survey_frames > timestamps.values.size())
      timestamps = survey(*open_source(inputs, options), options.survey_frames);

    if (is_timed_by_arrival && arrived_all_at_once(timestamps, *info.time_base)) {
      info.time_base.reset();
    } else {
      derive_rate_and_duration(timestamps, info);
    }
  }

  void read_first_packet(const ReaderOptions& options) {
    std::optional<Packet> first = source->next();
    if (!first) throw Error{ErrorCode::invalid_data, info.name + ": no JPEG frames in it"};
    source->describe(info);
    if (options.track != 0 && info.tracks.empty())
      throw Error{ErrorCode::invalid_argument, info.name + ": it has no tracks to choose from"};
    file_index = source->file_index();
    describe_by_first_packet(*first, options, info);
    ahead.push_back(std::move(*first));
  }

  void read_ahead(const ReaderOptions& options, bool is_timed_by_arrival,
                  Timestamps& timestamps) try {
    if (info.is_live && options.rate_delay.count() <= 0) return;
    // Arrival times need a longer sample. A relay may begin by sending seconds of buffered frames
    // all at once.
    const std::size_t most_frames = is_timed_by_arrival ? 1000 : 32;
    read_first_frames(*source, most_frames, options.rate_delay, ahead, timestamps);
  } catch (const Error&) {
    failure = std::current_exception();
  }

  std::optional<Packet> take() {
    if (!ahead.empty()) {
      Packet packet = std::move(ahead.front());
      ahead.pop_front();
      return packet;
    }
    if (failure) std::rethrow_exception(failure);
    if (!source) return {};
    std::optional<Packet> packet = source->next();
    if (packet) file_index = source->file_index();
    return packet;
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
  State& state = *state_;
  if (state.unsent) return std::exchange(state.unsent, std::nullopt);
  std::optional<Packet> packet = state.take();
  if (!packet) return {};
  if (!state.info.time_base) packet->timestamp = static_cast<std::int64_t>(state.frames);
  packet->is_live = state.info.is_live;
  state.frames += packet->loss ? packet->loss->frames : 1;
  if (packet->loss) state.lost_frames += packet->loss->frames;
  return packet;
} catch (const Interrupted&) {
  state_->source.reset();
  return {};
}

bool Reader::wait(std::chrono::nanoseconds timeout) try {
  State& state = *state_;
  return state.unsent || !state.ahead.empty() || !state.source || state.source->wait(timeout);
} catch (const Interrupted&) {
  state_->source.reset();
  return true;
}

std::optional<Frame> Reader::decode(Decoder& decoder) {
  State& state = *state_;
  while (!state.has_fed_all && (!state.info.is_live || decoder.frames_in_flight() == 0)) {
    try {
      state.unsent = next();
    } catch (const Error&) {
      state.feeding_error = std::current_exception();
    }
    state.has_fed_all = !state.unsent;
    if (state.has_fed_all || !decoder.send(*state.unsent)) break;
    state.unsent.reset();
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
  return state_->lost_frames;
}

} // namespace mjpegcl
