#include "input.hpp"

#include "signals.hpp"

#include <fmt/core.h>

#include <cmath>
#include <future>
#include <utility>

namespace mjpegcl::cli {
namespace {

/// The reader waits or reads ahead to find the frame rate only if the output needs one.
ReaderOptions reader_options(const Settings& settings) {
  ReaderOptions options = settings.reader;
  const auto [skip, every, limit, start, end] = settings.selection;
  if (settings.needs_rate) {
    options.survey_frames = limit && !start ? skip + *limit * every : UINT64_MAX;
  } else {
    options.rate_delay = {};
  }
  return options;
}

std::optional<Clip> open_indexed_clip(std::span<const std::string> names,
                                      const Settings& settings) {
  std::error_code told_on_opening;
  if (!settings.selection.passes_over_frames() || names.size() != 1 || names[0] == "-" ||
      settings.reader.reconnect || !std::filesystem::is_regular_file(names[0], told_on_opening)) {
    return std::nullopt;
  }
  Clip clip{names, settings.reader};
  return clip.has_index() ? std::optional{std::move(clip)} : std::nullopt;
}

/// The size of the inputs that are files, if all their frames are wanted.
std::uint64_t expected_bytes(const Settings& settings) {
  const Selection& selection = settings.selection;
  if (selection.passes_over_frames() || selection.limit || selection.end) return 0;
  std::uint64_t bytes = 0;
  for (const std::string& input : settings.inputs) {
    std::error_code is_no_file;
    const std::uint64_t size = std::filesystem::file_size(input, is_no_file);
    if (!is_no_file) bytes += size;
  }
  return bytes;
}

} // namespace

std::string Origin::describe(std::uint64_t frames) const {
  return fmt::format("{}: {} (byte {}{})", *file,
                     frames == 1 ? fmt::format("frame {}", number)
                                 : fmt::format("frames {} to {}", number, number + frames - 1),
                     offset, seconds ? fmt::format(", {:.3f} s", *seconds) : "");
}

Input::Input(std::span<const std::string> names, const Settings& settings)
    : clip_{open_indexed_clip(names, settings)},
      reader_{clip_ ? std::nullopt : std::make_optional<Reader>(names, reader_options(settings))},
      selection_{settings.selection}, keeps_originals_{settings.keeps_originals},
      decoder_options_{settings.decoder}, slot_rate_{
                                              info().frame_rate.value_or(assumed_rate).value() /
                                              static_cast<double>(selection_.every)} {
  if (!settings.needs_rate || settings.command != Command::decode) return;
  // The default limit on a gap is in slots as well as in seconds. In a time-lapse, a single step
  // may be longer than any sensible limit in seconds.
  constexpr double least_default_slots = 1000;
  constexpr double default_seconds = 600;
  const std::optional<double> seconds = settings.output.longest_gap;
  timeline_.emplace(slot_rate_, std::llround(seconds ? *seconds * slot_rate_
                                                     : std::max(default_seconds * slot_rate_,
                                                                least_default_slots)));
}

std::optional<InputPacket> Input::next() {
  if (!timeline_) return select();
  while (needs_later_frames()) read_ahead();
  if (unplaced_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return {};
  }
  InputPacket selected = std::move(unplaced_.front());
  unplaced_.pop_front();
  unplaced_bytes_ -= selected.packet.data.size();
  if (!selected.packet.loss) selected.origin.slot = timeline_->place();
  return selected;
}

/// Whether to read more frames before the next one gets its slot. A frame after a gap has to wait,
/// because a burst of delayed frames may follow it and fill the gap.
bool Input::needs_later_frames() {
  constexpr std::size_t most_bytes = std::size_t{128} << 20;
  if (has_ended_) return false;
  if (unplaced_.empty()) return true;
  if (unplaced_.front().packet.loss || timeline_->can_place() || unplaced_bytes_ > most_bytes)
    return false;
  // With a camera, wait at most half a slot for the next frame. Frames that come more slowly are
  // not a burst.
  const std::chrono::duration<double> half_slot{std::min(0.5 / slot_rate_, 0.1)};
  return clip_ || reader_->wait(std::chrono::duration_cast<std::chrono::nanoseconds>(half_slot));
}

void Input::read_ahead() {
  std::optional<InputPacket> selected;
  try {
    selected = select();
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
  if (!selected) {
    has_ended_ = true;
    std::optional<double> end;
    if (ran_to_end_ && info().duration) end = seconds_at(info().start_time + *info().duration);
    if (met_end_time_ || (end && selection_.end && *selection_.end < *end)) end = selection_.end;
    timeline_->finish(end && start_ ? std::optional{*end - *start_} : std::nullopt);
    return;
  }
  // Lost frames are not pushed to the timeline. The next frame's timestamp leaves empty slots for
  // them.
  const double seconds = seconds_at(selected->packet.timestamp);
  if (!start_) start_ = selection_.skip == 0 && !selection_.start ? 0 : seconds;
  if (!selected->packet.loss) {
    timeline_->push(seconds - *start_);
    selected->origin.presentation = presentation_of(selected->packet, info(), decoder_options_);
  }
  unplaced_bytes_ += selected->packet.data.size();
  unplaced_.push_back(std::move(*selected));
}

double Input::seconds_at(std::int64_t timestamp) const {
  return info().seconds_at(timestamp).value_or(static_cast<double>(timestamp) /
                                               assumed_rate.value());
}

bool Input::has_come(std::optional<double> time, std::int64_t timestamp) const {
  return time && seconds_at(timestamp) + info().leeway() >= *time;
}

/// Returns the next packet. With an index, it skips to the next packet that may be selected.
std::optional<Packet> Input::read() {
  if (reader_) return reader_->next();
  if (first_) {
    read_ += (selection_.every - (read_ - *first_) % selection_.every) % selection_.every;
  } else {
    const std::optional<std::uint64_t> showing = clip_->frame_at(selection_.start.value_or(0));
    read_ = std::max({read_, selection_.skip, showing.value_or(UINT64_MAX)});
  }
  if (clip_->has_frame(read_)) return clip_->packet(read_);
  read_ = clip_->frame_count();
  return std::nullopt;
}

std::optional<InputPacket> Input::select() {
  while (taken_ != selection_.limit && !met_end_time_ && !reading_is_stopped()) {
    auto packet = read();
    if (!packet) {
      ran_to_end_ = !ends_in_loss_ && !reading_is_stopped();
      break;
    }
    const std::uint64_t number = read_;
    const std::uint64_t frames = packet->loss ? packet->loss->frames : 1;
    read_ += frames;
    ends_in_loss_ = packet->loss.has_value();
    met_end_time_ = has_come(selection_.end, packet->timestamp);
    if (read_ <= selection_.skip || met_end_time_) continue;
    if (!first_ && selection_.start && !has_come(selection_.start, packet->timestamp)) {
      // A run of lost frames may reach into the selection.
      const double lasts =
          static_cast<double>(frames - 1) / info().frame_rate.value_or(assumed_rate).value();
      if (!packet->loss || !has_come(*selection_.start - lasts, packet->timestamp)) continue;
    } else if (!first_) {
      first_ = std::max(number, selection_.skip);
    }
    if (!packet->loss) {
      if ((number - *first_) % selection_.every != 0) continue;
      ++taken_;
    }
    Origin origin = origin_of(*packet, number);
    if (keeps_originals_) origin.original = *packet;
    return InputPacket{std::move(*packet), std::move(origin)};
  }
  return {};
}

Origin Input::origin_of(const Packet& packet, std::uint64_t number) {
  if (const std::size_t index = reader_ ? reader_->file_index() : 0;
      !file_ || file_index_ != index) {
    file_index_ = index;
    const auto& files = info().files;
    file_ = std::make_shared<std::string>(files.empty() ? info().name : files[file_index_]);
  }
  return {file_, number, packet.tag, info().seconds_at(packet.timestamp)};
}

std::optional<std::uint64_t> Input::expected_frames() const {
  const auto count = info().frame_count;
  if (!count || selection_.start || selection_.end) return selection_.limit;
  const std::uint64_t rest = *count - std::min(*count, selection_.skip);
  return std::min((rest + selection_.every - 1) / selection_.every,
                  selection_.limit.value_or(rest));
}

std::pair<Input, Decoder> open_concurrently(const Settings& settings) {
  auto input = std::async(std::launch::async, [&] { return Input{settings.inputs, settings}; });
  try {
    Options options = settings.decoder;
    options.expected_bytes = expected_bytes(settings);
    Decoder decoder{options};
    return {input.get(), std::move(decoder)};
  } catch (...) {
    stop_reading();
    throw;
  }
}

} // namespace mjpegcl::cli
