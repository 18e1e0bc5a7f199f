#include "scheduler/back_end.hpp"

namespace mjpegcl::scheduler {
namespace {

class LibjpegBatch final : public BatchDecoder {
public:
  void add(Job& job) override {
    if (job.next == Job::Next::decode) job.leave_to_libjpeg({});
  }
  void remove_last() override {}
  [[nodiscard]] Requests requests(std::size_t /*host_bytes*/) const override { return {}; }
  void run(std::span<const memory::BufferPool::Lease> /*working*/, const OutputBuffers& /*outputs*/,
           std::size_t /*lane*/, bool /*alone*/) override {}
};

class LibjpegBackEnd final : public BackEnd {
public:
  [[nodiscard]] Route route() const override { return Route::libjpeg; }
  [[nodiscard]] Workload workload() const override {
    return {.batch_pixels = pixels_worth_a_thread};
  }
  std::unique_ptr<BatchDecoder> start_batch(std::size_t /*packet_bytes*/) override {
    return std::make_unique<LibjpegBatch>();
  }
};

} // namespace

std::unique_ptr<BackEnd> make_libjpeg_back_end() {
  return std::make_unique<LibjpegBackEnd>();
}

} // namespace mjpegcl::scheduler
