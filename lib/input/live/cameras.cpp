// A frame goes from its camera's thread to `Camera::newest`, from there to the decoder, and from
// there to next(). Frames are sent to the decoder only while the consumer asks for them, and only
// as many as it will take within a few milliseconds. Until a frame is sent, a newer one can replace
// it.
#include <mjpegcl/cameras.hpp>

#include "input/source.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <utility>

namespace mjpegcl {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;

/// Decoded frames wait for the consumer for about this long at most.
constexpr std::chrono::duration<double> longest_queue_delay = 20ms;

} // namespace

class Cameras::State {
  struct Arrival {
    Packet packet{};
    Clock::time_point time{};
    bool follows_gap = false;
  };

  struct Camera {
    std::uint32_t number = 0;
    CameraOptions options;
    std::atomic<bool> is_stopping = false;

    // The mutex guards these.
    CameraStatus status;
    bool has_gap = false; ///< Whether frames were lost since the latest one arrived.
    std::optional<Arrival> newest;
    std::optional<Arrival> in_decoder; ///< The frame that is being decoded, without its packet.

    std::jthread thread;
  };

public:
  explicit State(Decoder& decoder) : decoder_{decoder} {
    // This opens the decoder's device now. Otherwise all cameras might have to wait for that later.
    std::ignore = decoder_.configuration();
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    for (const auto& [number, camera] : cameras_) camera->is_stopping = true;
    for (const auto& [number, camera] : cameras_) camera->thread.join();
    decoder_.reset();
  }

  std::uint32_t add(const std::string& input, CameraOptions options) {
    auto camera = std::make_unique<Camera>();
    camera->options = std::move(options);
    Camera& added = *camera;
    const Lock lock{mutex_};
    added.number = next_number_++;
    cameras_.emplace(added.number, std::move(camera));
    try {
      added.thread = std::jthread{[this, &added, input] { read(added, input); }};
    } catch (...) {
      cameras_.erase(added.number);
      throw;
    }
    return added.number;
  }

  void remove(std::uint32_t number) {
    std::unique_ptr<Camera> removed; // Its thread is joined after the mutex is released.
    Lock lock{mutex_};
    Camera& camera = find(number);
    if (camera.is_stopping.exchange(true)) return;
    std::erase(waiting_, &camera);
    // The decoder may still be writing the camera's frame to a destination, so wait for it.
    while (camera.in_decoder) receive(lock, 1ms);
    std::erase_if(ready_,
                  [&](const CameraFrame& camera_frame) { return camera_frame.camera == number; });
    removed = std::move(cameras_.extract(number).mapped());
    lock.unlock();
  }

  CameraStatus status(std::uint32_t number) const {
    const Lock lock{mutex_};
    return find(number).status;
  }

  std::optional<CameraFrame> next(std::chrono::nanoseconds timeout) {
    Lock lock{mutex_};
    const Clock::time_point began = Clock::now();
    update_time_per_frame(began);
    {
      const ConsumerScope consumer{consumers_};
      do {
        send_waiting();
        if (ready_.empty())
          receive(lock,
                  std::min<std::chrono::nanoseconds>(timeout - (Clock::now() - began), 100ms));
      } while (ready_.empty() && Clock::now() - began < timeout);
    }
    if (ready_.empty()) return std::nullopt;
    std::optional<CameraFrame> camera_frame = std::move(ready_.front());
    ready_.pop_front();
    gave_frame_at_ = Clock::now();
    return camera_frame;
  }

private:
  /// Counts a thread that is in next(). It is made and destroyed with the mutex held.
  struct ConsumerScope {
    explicit ConsumerScope(int& count) : consumers{++count} {}
    ~ConsumerScope() { --consumers; }

    int& consumers;
  };

  Camera& find(std::uint32_t number) const {
    const auto found = cameras_.find(number);
    if (found != cameras_.end()) return *found->second;
    throw Error{ErrorCode::invalid_argument, "there is no camera " + std::to_string(number)};
  }

  // ---- On each camera's thread

  void read(Camera& camera, const std::string& input) {
    const auto note_trouble = [&](const Error& error, bool is_final) {
      if (camera.options.reader.on_trouble) camera.options.reader.on_trouble(error);
      const Lock lock{mutex_};
      camera.status.is_connected = false;
      camera.status.has_given_up = is_final;
      camera.status.error = error.code();
      camera.status.reason = error.what();
    };
    try {
      ReaderOptions options = camera.options.reader;
      options.reconnect = true;
      options.interrupted = [&] { return camera.is_stopping.load(); };
      options.on_trouble = [&](const Error& error) { note_trouble(error, false); };
      const std::unique_ptr<input::Source> source = input::open_source({&input, 1}, options);
      while (!camera.is_stopping) take(camera, source->next().value());
    } catch (const input::Interrupted&) {
      return;
    } catch (const Error& error) {
      note_trouble(error, true);
    } catch (const std::exception& error) {
      note_trouble({ErrorCode::io, error.what()}, true);
    }
  }

  void take(Camera& camera, Packet packet) {
    Arrival arrival{std::move(packet), Clock::now()};
    std::optional<Arrival> replaced; // It is freed after the mutex is released.
    const Lock lock{mutex_};
    CameraStatus& status = camera.status;
    if (camera.is_stopping) return;
    if (arrival.packet.loss) {
      if (status.is_connected) status.lost += arrival.packet.loss->frames;
      camera.has_gap = status.received > 0;
      return;
    }
    if (!std::exchange(status.is_connected, true) && status.received > 0) ++status.reconnects;
    ++status.received;
    arrival.follows_gap = std::exchange(camera.has_gap, false) || camera.newest;
    replaced = std::exchange(camera.newest, std::move(arrival));
    if (replaced) {
      ++status.dropped;
    } else if (!camera.in_decoder) {
      waiting_.push_back(&camera);
    }
    if (consumers_ > 0) send_waiting();
  }

  // ---- With the mutex held

  /// Keeps a running mean of the time that the consumer spends on a frame.
  void update_time_per_frame(Clock::time_point now) {
    if (!gave_frame_at_) return;
    const auto spent =
        std::min<std::chrono::duration<double>>(now - *gave_frame_at_, longest_queue_delay);
    // An exponential moving average, in which about this many frames count.
    constexpr double averaging_frames = 64;
    time_per_frame_ += (spent - time_per_frame_) / averaging_frames;
    gave_frame_at_.reset();
  }

  void send_waiting() {
    while (!waiting_.empty() &&
           (decoding_ + ready_.size()) * time_per_frame_ < longest_queue_delay) {
      Camera& camera = *waiting_.front();
      Arrival& arrival = *camera.newest;
      if (prepare(camera, arrival.packet)) {
        if (!decoder_.send(arrival.packet)) return;
        camera.in_decoder = {{}, arrival.time, arrival.follows_gap};
        ++decoding_;
      }
      camera.newest.reset();
      waiting_.pop_front();
    }
  }

  /// Returns false if the app's callback refuses the packet.
  static bool prepare(Camera& camera, Packet& packet) {
    // The packet was prepared earlier, but the decoder had no room for it then.
    if (packet.is_live) return true;
    packet.is_live = true;
    packet.stream = camera.number;
    packet.outputs = camera.options.outputs;
    try {
      if (camera.options.prepare) camera.options.prepare(packet);
      return true;
    } catch (const std::exception& error) {
      const auto* ours = dynamic_cast<const Error*>(&error);
      camera.status.error = ours != nullptr ? ours->code() : ErrorCode::invalid_argument;
      camera.status.reason = error.what();
      ++camera.status.damaged;
      camera.has_gap = true;
      return false;
    }
  }

  /// Moves one frame from the decoder to `ready_`, if one comes in time.
  void receive(Lock& lock, std::chrono::nanoseconds timeout) {
    std::optional<Frame> frame;
    {
      lock.unlock();
      const std::unique_ptr<Lock, void (*)(Lock*)> relock{&lock, [](Lock* held) { held->lock(); }};
      frame = decoder_.try_receive(timeout);
    }
    if (!frame) return;
    Camera& camera = find(frame->stream);
    const Arrival arrival = *std::exchange(camera.in_decoder, std::nullopt);
    --decoding_;
    if (camera.is_stopping) return;
    if (frame->status != Status::clean) ++camera.status.damaged;
    if (camera.newest) waiting_.push_back(&camera);
    ready_.push_back({camera.number, std::move(*frame), arrival.time, arrival.follows_gap});
  }

  Decoder& decoder_;
  mutable std::mutex mutex_;
  std::unordered_map<std::uint32_t, std::unique_ptr<Camera>> cameras_;
  std::uint32_t next_number_ = 0;

  /// The queue of cameras that have a newest frame, and no frame in the decoder.
  std::deque<Camera*> waiting_;
  std::size_t decoding_ = 0;
  std::deque<CameraFrame> ready_;

  int consumers_ = 0;
  std::optional<Clock::time_point> gave_frame_at_;
  std::chrono::duration<double> time_per_frame_ = longest_queue_delay / 8;
};

Cameras::Cameras(Decoder& decoder) : state_{std::make_unique<State>(decoder)} {}
Cameras::Cameras(Cameras&&) noexcept = default;
Cameras& Cameras::operator=(Cameras&&) noexcept = default;
Cameras::~Cameras() = default;

std::uint32_t Cameras::add(const std::string& input, CameraOptions options) {
  return state_->add(input, std::move(options));
}

void Cameras::remove(std::uint32_t camera) {
  state_->remove(camera);
}

CameraStatus Cameras::status(std::uint32_t camera) const {
  return state_->status(camera);
}

std::optional<CameraFrame> Cameras::next(std::chrono::nanoseconds timeout) {
  return state_->next(timeout);
}

} // namespace mjpegcl
