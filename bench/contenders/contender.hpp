#pragma once

#include "clips/clip.hpp"
#include "measure/results.hpp"

#include <mjpegcl/options.hpp>

#include <stdexcept>

namespace mjpegcl::bench {

/// A contender that promises libjpeg-turbo's bytes gave others.
class WrongResult : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A decoder, set up for one job on one clip. Its functions throw if it cannot do the job.
class Contender {
public:
  virtual ~Contender() = default;

  /// What is timed. Nothing is in flight before the call, and the last pixel is ready after it.
  virtual void decode(std::size_t first, std::size_t count) = 0;

  /// Holds some frames against libjpeg-turbo's, and says in a few words what it found.
  /// Throws WrongResult.
  virtual std::string verify() = 0;

  [[nodiscard]] virtual Setup setup() const = 0;

  /// The contender is at its best on multiples of this many frames.
  [[nodiscard]] virtual std::size_t granule() const { return 1; }

  /// How much of each frame decode() really does. Below 1, its rate is extrapolated.
  [[nodiscard]] virtual double share_done() const { return 1; }

  /// Whether each call of decode() starts from nothing, so that there is nothing to warm up.
  [[nodiscard]] virtual bool starts_cold() const { return false; }
};

/// One way to set a contender up. It refers to the clip, which must outlive it.
struct Candidate {
  std::string name;
  Side side = Side::ours;
  std::function<std::unique_ptr<Contender>()> make;
};

/// The fastest of these enters the race.
using Entry = std::vector<Candidate>;

} // namespace mjpegcl::bench
