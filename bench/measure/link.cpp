#include "measure/link.hpp"

#include "measure/opencl.hpp"

#include <cstring>
#include <future>
#include <thread>

namespace mjpegcl::bench {
namespace {

constexpr std::size_t transfer_bytes = std::size_t{32} << 20;

enum class Direction { upload, download };

/// One direction of the link, with a queue and memory of its own.
class Channel {
public:
  Channel(const Device& device, Direction direction, std::size_t bytes)
      : direction_{direction}, bytes_{bytes}, queue_{device.queue()},
        buffer_{device.context(), CL_MEM_READ_WRITE, bytes}, pinned_{device, bytes} {
    std::memset(pinned_.data(), 1, bytes);
    touch();
    pinned();
  }

  cl::Event enqueue(const cl::CommandQueue& queue, std::uint8_t* host) {
    cl::Event done;
    if (direction_ == Direction::upload)
      queue.enqueueWriteBuffer(buffer_, CL_FALSE, 0, bytes_, host, nullptr, &done);
    else
      queue.enqueueReadBuffer(buffer_, CL_FALSE, 0, bytes_, host, nullptr, &done);
    return done;
  }
  cl::Event enqueue(const cl::CommandQueue& queue) { return enqueue(queue, pinned_.data()); }

  Seconds pinned() { return device_time(enqueue(queue_)); }

  // A driver may copy these two on the CPU, outside any event, so a stopwatch times them.
  Seconds pageable() {
    pageable_.resize(bytes_, 1);
    return wall_time_of([&] { enqueue(queue_, pageable_.data()).wait(); });
  }
  Seconds mapped() {
    touch();
    const cl_map_flags access =
        direction_ == Direction::upload ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
    return wall_time_of([&] {
      queue_.enqueueUnmapMemObject(buffer_,
                                   queue_.enqueueMapBuffer(buffer_, CL_TRUE, access, 0, bytes_));
      queue_.finish();
    });
  }

private:
  /// Makes the device's copy the newer one, so that the driver cannot skip a transfer.
  void touch() {
    queue_.enqueueFillBuffer(buffer_, cl_uint{0}, 0, bytes_);
    queue_.finish();
  }

  Direction direction_;
  std::size_t bytes_;
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  Pinned pinned_;
  std::vector<std::uint8_t> pageable_;
};

using Transfer = Seconds (Channel::*)();

std::vector<double> rates(Channel& channel, Transfer transfer, int count) {
  std::vector<double> result(count);
  for (double& rate : result) rate = transfer_bytes / (channel.*transfer)().count();
  return result;
}

constexpr int burst = 5;

double burst_rate(Channel& channel, Transfer transfer) {
  return percentile(rates(channel, transfer, burst), 50);
}

void poll(const cl::Event& event) {
  while (event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE)
    std::this_thread::sleep_for(std::chrono::microseconds{50});
}

void await_callback(cl::Event event) {
  const auto keep_promise = [](cl_event, cl_int, void* promise) {
    std::unique_ptr<std::promise<void>> {
      static_cast<std::promise<void>*>(promise)
      } -> set_value();
  };
  auto promise = std::make_unique<std::promise<void>>();
  const std::future<void> called = promise->get_future();
  event.setCallback(CL_COMPLETE, keep_promise, promise.release());
  called.wait();
}

} // namespace

LinkRates measure_link(const Device& device) {
  Channel up{device, Direction::upload, transfer_bytes};
  Channel down{device, Direction::download, transfer_bytes};
  return {burst_rate(up, &Channel::pinned), burst_rate(down, &Channel::pinned)};
}

Race race_transfers(const Device& device, int rounds) {
  Channel up{device, Direction::upload, transfer_bytes};
  Channel down{device, Direction::download, transfer_bytes};
  const std::pair<std::string, Transfer> kinds[] = {
      {"pinned", &Channel::pinned}, {"pageable", &Channel::pageable}, {"mapped", &Channel::mapped}};

  Race race{"link", "transfers of 32 MiB", gigabytes_per_second};
  for (const auto& [kind, transfer] : kinds)
    for (const char* direction : {" upload", " download", ", both at once"})
      race.series.push_back({kind + direction});

  for (int round = 0; round < rounds; ++round) {
    auto series = race.series.begin();
    for (const auto& [kind, transfer] : kinds) {
      (series++)->samples.push_back(1e-9 * burst_rate(up, transfer));
      (series++)->samples.push_back(1e-9 * burst_rate(down, transfer));
      const Seconds both = wall_time_of([&, method = transfer] {
        auto uploads = std::async(std::launch::async, rates, std::ref(up), method, 2 * burst);
        rates(down, method, 2 * burst);
        uploads.get();
      });
      (series++)->samples.push_back(1e-9 * 4 * burst * transfer_bytes / both.count());
    }
  }
  return race;
}

Race race_round_trips(const Device& device, int rounds, Seconds round) {
  constexpr std::size_t jpeg_bytes = 400'000;
  constexpr std::size_t pixel_bytes = 1920 * 1080 * 3;
  Channel up{device, Direction::upload, jpeg_bytes};
  Channel down{device, Direction::download, pixel_bytes};
  const cl::CommandQueue queue = device.queue();
  const cl::Kernel nothing{cl::Program{device.context(), "kernel void nothing() {}", true},
                           "nothing"};
  const auto start_trip = [&] {
    up.enqueue(queue);
    queue.enqueueNDRangeKernel(nothing, cl::NullRange, cl::NDRange{1});
    cl::Event done = down.enqueue(queue);
    queue.flush();
    return done;
  };
  start_trip().wait();

  const std::pair<const char*, std::function<void(const cl::Event&)>> waits[] = {
      {"clWaitForEvents", &cl::Event::wait},
      {"polling with 50 us sleeps", poll},
      {"event callback", await_callback}};
  Race race{"link", "400 kB up, an empty kernel, 1080p rgb24 down", milliseconds};
  for (const auto& [name, wait] : waits) race.series.push_back({name});
  std::vector<Spent> spent(std::size(waits));

  for (int turn = 0; turn < rounds * std::ssize(waits); ++turn) {
    const std::size_t way = turn % std::size(waits);
    Series& series = race.series[way];
    spent[way] += time_of([&] {
      for (Seconds time{}; time < round;) {
        const Milliseconds trip = wall_time_of([&] { waits[way].second(start_trip()); });
        series.samples.push_back(trip.count());
        time += trip;
      }
    });
    series.cores = spent[way].cores();
  }
  return race;
}

} // namespace mjpegcl::bench
