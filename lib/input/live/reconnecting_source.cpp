// Joins a camera's successive connections into one endless stream. Polling a snapshot address works
// the same way, except that each connection is expected to end.
#include "input/address.hpp"
#include "input/source.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <random>
#include <thread>
#include <utility>

namespace mjpegcl::input {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr Ratio microsecond{1, 1'000'000};
constexpr Seconds first_back_off = 250ms;
constexpr Seconds longest_back_off = 8s;
/// Cameras lock an account after a few wrong passwords. A camera that accepted this login before
/// may only be starting up, so the login is tried again, but rarely.
constexpr Seconds wait_after_refused_login = 5min;

class ReconnectingSource final : public Source {
public:
  ReconnectingSource(std::string input, ReaderOptions options)
      : input_{std::move(input)}, options_{std::move(options)} {
    if (kind_of(input_) == NameKind::standard_input) {
      throw Error{ErrorCode::invalid_argument, "standard input cannot be opened again"};
    }
  }

  std::optional<Packet> next() override {
    if (after_gap_) return std::exchange(after_gap_, std::nullopt);
    while (true) {
      try {
        if (std::optional<Packet> packet = read()) return report_gap_before(std::move(*packet));
      } catch (const Error& error) {
        if (is_permanent(error)) throw;
        back_off_after(error);
      }
    }
  }

  void describe(StreamInfo& info) const override {
    info.container = connection_info_.container;
    info.frame_rate = connection_info_.frame_rate;
    if (polls())
      info.frame_rate = {1000, static_cast<int>(std::min<std::int64_t>(
                                   options_.snapshot_interval.count(), INT_MAX))};
    info.time_base = microsecond;
    info.is_live = true;
    info.start_time = start_time_;
  }

private:
  [[nodiscard]] bool polls() const { return options_.snapshot_interval > 0ms; }
  [[nodiscard]] bool is_recording() const {
    return kind_of(input_) == NameKind::file && !connection_info_.is_live && !polls();
  }
  [[nodiscard]] Seconds now() const { return Clock::now() - began_; }

  void wait_until(Seconds time) const {
    while (now() < time) {
      if (options_.interrupted && options_.interrupted()) throw Interrupted{};
      std::this_thread::sleep_for(std::min<Seconds>(time - now(), 100ms));
    }
  }

  /// Returns nothing if a connection has ended as it should.
  std::optional<Packet> read() {
    if (!connection_) {
      wait_until(next_attempt_);
      next_attempt_ = std::max<Seconds>(next_attempt_ + options_.snapshot_interval, now());
      connection_frames_ = 0;
      connection_ = open_connection({&input_, 1}, options_);
    }
    std::optional<Packet> packet = connection_->next();
    if (packet) {
      stamp(*packet);
      return packet;
    }
    if (connection_frames_ == 0)
      throw Error{ErrorCode::hung_up, display_name(input_) + ": it sent no frame"};
    if (!polls() && !is_recording())
      throw Error{ErrorCode::hung_up, display_name(input_) + ": it hung up"};
    connection_.reset();
    if (is_recording()) next_attempt_ = latest_time_ + std::max<Seconds>(usual_step(), 10ms);
    return std::nullopt;
  }

  /// Converts the packet's timestamp to the joined stream's time. Each connection's timestamps
  /// count from the moment at which its first frame arrived.
  void stamp(Packet& packet) {
    if (connection_frames_ == 0) {
      connection_info_ = {};
      connection_->describe(connection_info_);
      connection_began_ = now();
      first_timestamp_ = packet.timestamp;
    }
    // A recording without timestamps plays at 25 frames a second, as in FFmpeg.
    constexpr Seconds assumed_step = 40ms;
    const std::optional<Ratio> unit = connection_info_.time_base;
    const double ticks =
        static_cast<double>(packet.timestamp) - static_cast<double>(first_timestamp_);
    const Seconds time = unit             ? connection_began_ + Seconds{ticks * unit->value()}
                         : is_recording() ? connection_began_ + connection_frames_ * assumed_step
                                          : now();
    if (is_recording()) wait_until(time);
    if (connection_frames_++ > 0) {
      ++steps_;
      time_in_steps_ += std::max(time - latest_time_, Seconds{});
    }
    previous_time_ = std::exchange(
        latest_time_, std::clamp<Seconds>(time, latest_time_, std::chrono::years{100}));
    packet.timestamp = ticks_of(latest_time_);
    // The back-off is reset only once a connection has lasted a while, so that it keeps growing for
    // a camera that hangs up after a frame or two.
    if (polls() || now() - connection_began_ > longest_back_off / 4) back_off_ = first_back_off;
  }

  static std::int64_t ticks_of(Seconds time) {
    return std::llround(time.count() / microsecond.value());
  }

  [[nodiscard]] Seconds usual_step() const {
    return polls() || steps_ == 0 ? options_.snapshot_interval : time_in_steps_ / steps_;
  }

  /// If the camera was disconnected before `packet`, returns a loss for the frames that it took
  /// meanwhile, and keeps `packet` for the next call.
  Packet report_gap_before(Packet packet) {
    const std::optional<std::string> trouble = std::exchange(trouble_, std::nullopt);
    if (!has_connected_) start_time_ = packet.timestamp;
    if (!std::exchange(has_connected_, true) || !trouble) return packet;
    const Seconds away = latest_time_ - previous_time_;
    const Seconds step = usual_step() > 0s ? std::min(usual_step(), away / 2) : away / 2;
    const double frames = step > 0s ? std::round(away / step) - 1 : 1;
    after_gap_ = std::move(packet);
    return {.timestamp = ticks_of(previous_time_ + step),
            .loss =
                Loss{"the camera was away (" + *trouble + ")", static_cast<std::uint64_t>(frames)}};
  }

  /// Whether trying again is pointless, because the settings are at fault and not the camera or the
  /// network.
  [[nodiscard]] bool is_permanent(const Error& error) const {
    const ErrorCode code = error.code();
    return !options_.reconnect || (!has_connected_ && (code == ErrorCode::login_refused ||
                                                       code == ErrorCode::unsupported ||
                                                       code == ErrorCode::invalid_argument));
  }

  void back_off_after(const Error& error) {
    connection_.reset();
    if (!trouble_) trouble_ = error.what();
    if (options_.on_trouble) options_.on_trouble(error);
    // After a power cut, a site's cameras should not all be asked at the same moments.
    const double jitter = std::uniform_real_distribution{0.75, 1.25}(random_);
    const bool is_refused = error.code() == ErrorCode::login_refused;
    next_attempt_ = now() + jitter * (is_refused ? wait_after_refused_login : back_off_);
    back_off_ = std::min(2 * back_off_, longest_back_off);
  }

  std::string input_;
  ReaderOptions options_;
  Clock::time_point began_ = Clock::now(); ///< The times below count from here.

  std::unique_ptr<Source> connection_;
  StreamInfo connection_info_;
  Seconds connection_began_{};
  std::int64_t first_timestamp_ = 0;
  std::uint64_t connection_frames_ = 0;

  Seconds previous_time_{};
  Seconds latest_time_{};
  std::uint64_t steps_ = 0; ///< Counts the intervals between frames of the same connection.
  Seconds time_in_steps_{};

  bool has_connected_ = false;
  std::int64_t start_time_ = 0;
  std::optional<std::string> trouble_; ///< The first error since the latest frame.
  std::optional<Packet> after_gap_;
  Seconds next_attempt_{};
  Seconds back_off_ = first_back_off;
  std::minstd_rand random_{std::random_device{}()};
};

} // namespace

std::unique_ptr<Source> open_reconnecting(const std::string& input, const ReaderOptions& options) {
  return std::make_unique<ReconnectingSource>(input, options);
}

} // namespace mjpegcl::input
