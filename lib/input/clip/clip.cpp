#include <mjpegcl/clip.hpp>

#include "input/address.hpp"
#include "input/clip/frame_index.hpp"
#include "input/source.hpp"
#include "input/time/timing.hpp"
#include "runtime/resources.hpp"
#include "runtime/share_out.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <numeric>

namespace mjpegcl {

using namespace input;

class Clip::State {
public:
  State(std::span<const std::string> inputs, const ReaderOptions& options)
      : inputs_{inputs.begin(), inputs.end()}, options_{options} {
    for (const std::string& input : inputs) {
      std::error_code told_on_opening;
      if (kind_of(input) == NameKind::file && !std::filesystem::is_other(input, told_on_opening))
        continue;
      throw Error{ErrorCode::invalid_argument,
                  display_name(input) + ": only a file or a folder can be read in any order"};
    }
    options_.reconnect = false;
    options_.snapshot_interval = {};
    if (inputs.size() == 1 && !options.recover)
      listed_ = open_container_index(inputs[0], options_, info);
    if (listed_) {
      index_ = listed_.get();
      Timestamps timestamps{.are_all = true};
      for (std::uint64_t number = 0; number < listed_->known_frames(); ++number) {
        timestamps.values.push_back(listed_->timestamp(number));
      }
      derive_rate_and_duration(timestamps, info);
    } else {
      Reader reader{inputs, options_};
      info = reader.info();
      scan(std::move(reader));
    }
  }

  [[nodiscard]] FrameIndex& index() const { return *index_; }
  [[nodiscard]] bool has_index() const { return index_ == listed_.get(); }

  /// The index, once it has the frame.
  [[nodiscard]] FrameIndex& index_with(std::uint64_t number) const {
    FrameIndex& found = index();
    if (found.has_frame(number)) return found;
    throw Error{ErrorCode::invalid_argument, info.name + ": there is no frame " +
                                                 std::to_string(number) + " among its " +
                                                 std::to_string(found.known_frames())};
  }

  Packet read(std::uint64_t number) {
    if (std::optional<Packet> packet = index_with(number).read(number)) return std::move(*packet);
    // Only the reader can tell what the damage has done.
    std::call_once(distrusted_, [&] { scan(Reader{inputs_, options_}); });
    if (index().has_frame(number)) return index().read(number).value();
    return {.timestamp = listed_->timestamp(number),
            .loss = Loss{"the index lists it, but the file does not hold it"}};
  }

  StreamInfo info;

private:
  void scan(Reader reader) {
    scanned_ = make_scan_index(std::move(reader), inputs_, options_);
    index_ = scanned_.get();
  }

  std::vector<std::string> inputs_;
  ReaderOptions options_;
  std::unique_ptr<FrameIndex> listed_;
  std::unique_ptr<FrameIndex> scanned_;
  std::atomic<FrameIndex*> index_ = nullptr;
  std::once_flag distrusted_;
};

Clip::Clip(const std::string& input, const ReaderOptions& options)
    : Clip{std::span{&input, 1}, options} {}

Clip::Clip(std::span<const std::string> inputs, const ReaderOptions& options)
    : state_{std::make_unique<State>(inputs, options)} {}

Clip::Clip(Clip&&) noexcept = default;
Clip& Clip::operator=(Clip&&) noexcept = default;
Clip::~Clip() = default;

const StreamInfo& Clip::info() const {
  return state_->info;
}

bool Clip::has_index() const {
  return state_->has_index();
}

bool Clip::has_frame(std::uint64_t number) const {
  return state_->index().has_frame(number);
}

std::uint64_t Clip::frame_count() const {
  FrameIndex& index = state_->index();
  index.has_frame(UINT64_MAX);
  return index.known_frames();
}

std::optional<double> Clip::duration() const {
  const StreamInfo& stream = info();
  if (!stream.time_base) return std::nullopt;
  const double last = stream.seconds_at(timestamp(frame_count() - 1)).value();
  const double stated =
      static_cast<double>(stream.duration.value_or(0)) * stream.time_base->value();
  if (stated > last) return stated;
  return last + (stream.frame_rate ? 1 / stream.frame_rate->value() : 0);
}

std::int64_t Clip::timestamp(std::uint64_t number) const {
  return state_->index_with(number).timestamp(number);
}

std::optional<std::uint64_t> Clip::frame_at(double seconds) const {
  const StreamInfo& stream = info();
  if (!stream.time_base) {
    throw Error{ErrorCode::invalid_argument,
                stream.name + ": it has no timestamps, so its frames can be had only by number"};
  }
  if (!(seconds >= 0)) return std::nullopt;
  FrameIndex& index = state_->index();
  const auto is_later = [&](std::uint64_t number) {
    return stream.seconds_at(index.timestamp(number)).value() > seconds + stream.leeway();
  };
  while (index.known_frames() == 0 || !is_later(index.known_frames() - 1)) {
    if (index.has_frame(index.known_frames())) continue;
    if (seconds >= duration().value()) return std::nullopt;
    return index.known_frames() - 1;
  }
  std::uint64_t showing = 0;
  for (std::uint64_t later = index.known_frames() - 1; later - showing > 1;) {
    const std::uint64_t middle = showing + (later - showing) / 2;
    (is_later(middle) ? later : showing) = middle;
  }
  return showing;
}

Packet Clip::packet(std::uint64_t number) const {
  return state_->read(number);
}

std::vector<Packet> Clip::packets(std::span<const std::uint64_t> numbers) const {
  if (numbers.empty()) return {};
  // They are read in the order of the file, which spares a disk its seeks.
  std::vector<std::size_t> places(numbers.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {}, [&](std::size_t place) { return numbers[place]; });
  std::ignore = state_->index_with(numbers[places.back()]);

  std::vector<Packet> packets(numbers.size());
  const auto read = [&](std::size_t at) {
    packets[places[at]] = state_->read(numbers[places[at]]);
  };
  // The first reads show how long the rest will take. One alone would not, as the caches are cold.
  constexpr std::chrono::microseconds thread_start{60};
  const auto began = std::chrono::steady_clock::now();
  std::chrono::duration<double> spent{};
  std::size_t done = 0;
  for (; done < numbers.size() && spent < thread_start; ++done) {
    read(done);
    spent = std::chrono::steady_clock::now() - began;
  }

  // Threads start one after another, so this many end soonest.
  const std::size_t left = numbers.size() - done;
  const int threads = std::min(static_cast<int>(std::sqrt(spent / done * left / thread_start)),
                               runtime::usable_cores());
  runtime::share_out(left, threads, [&](std::size_t at, int /*thread*/) { read(done + at); });
  return packets;
}

std::size_t Clip::file_index(std::uint64_t number) const {
  FrameIndex& index = state_->index();
  return index.has_frame(number) ? index.file_index(number) : 0;
}

} // namespace mjpegcl
