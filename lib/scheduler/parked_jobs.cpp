#include "scheduler/parked_jobs.hpp"

namespace mjpegcl::scheduler {
namespace {

template <typename Predicate>
void move_if(Jobs& from, Jobs& to, Predicate is_wanted) {
  for (auto next = from.begin(); next != from.end();) {
    const auto job = next++;
    if (is_wanted(*job)) to.splice(to.end(), from, job);
  }
}

} // namespace

bool ParkedJobs::holds_up(std::uint32_t stream) const {
  return std::ranges::find(waiting_, stream, &Job::stream) != waiting_.end();
}

void ParkedJobs::park(Jobs& from, Jobs::iterator job) {
  Jobs& target = holds_up(job->stream) ? behind_ : waiting_;
  target.splice(target.end(), from, job);
}

void ParkedJobs::poll() {
  for (Job& job : waiting_) job.waits_for_app = job.has_busy_destination();
}

bool ParkedJobs::resume(Jobs& queue) {
  Jobs resumed;
  move_if(waiting_, resumed, [](const Job& job) { return !job.waits_for_app; });
  if (resumed.empty()) return false;
  move_if(behind_, resumed, [&](const Job& job) { return !holds_up(job.stream); });
  queue.splice(queue.begin(), resumed);
  return true;
}

void ParkedJobs::move_all_to(Jobs& target) {
  target.splice(target.end(), waiting_);
  target.splice(target.end(), behind_);
}

} // namespace mjpegcl::scheduler
