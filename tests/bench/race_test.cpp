#include "measure/race.hpp"

#include <gmock/gmock.h>

#include <thread>

namespace mjpegcl::bench {
namespace {

using namespace std::chrono_literals;

struct Script {
  char letter = 'a';
  std::chrono::milliseconds frame_time{1};
  bool is_right = true;
};

/// Writes its letter in the log at each call.
class Scripted final : public Contender {
public:
  Scripted(const Script& script, std::string& log) : script_{script}, log_{log} {}

  void decode(std::size_t, std::size_t count) override {
    log_ += script_.letter;
    std::this_thread::sleep_for(count * script_.frame_time);
  }
  std::string verify() override { return script_.is_right ? "right" : throw WrongResult{"wrong"}; }
  [[nodiscard]] Setup setup() const override { return {}; }

private:
  Script script_;
  std::string& log_;
};

class Races : public testing::Test {
protected:
  Candidate candidate(const Script& script) {
    return {std::string{script.letter}, Side::ours,
            [this, script] { return std::make_unique<Scripted>(script, log); }};
  }

  static std::vector<Series> race(const std::vector<Entry>& entries) {
    return run_race("clip", "job", entries, Metric::throughput, {3, 2ms}).series;
  }

  std::string log;
  Candidate unable{"unable", Side::peer,
                   []() -> std::unique_ptr<Contender> { throw std::runtime_error{"no such GPU"}; }};
};

TEST_F(Races, RoundsAlternate) {
  const auto series = race({{candidate({'a'})}, {candidate({'b'})}});
  EXPECT_THAT(log, testing::EndsWith("ababab"));
  EXPECT_EQ(series[0].samples.size(), 3);
}

TEST_F(Races, AWrongResultHasNoFigure) {
  const auto series = race({{candidate({.is_right = false})}, {candidate({'b'})}});
  EXPECT_THAT(series[0].samples, testing::IsEmpty());
  EXPECT_TRUE(is_wrong(series[0]));
  EXPECT_EQ(series[1].samples.size(), 3);
}

TEST_F(Races, AContenderThatCannotRunSaysWhy) {
  const auto series = race({{unable}});
  EXPECT_EQ(series[0].note, "no such GPU");
  EXPECT_FALSE(is_wrong(series[0]));
}

TEST_F(Races, TheFastestCandidateEnters) {
  const auto series = race({{candidate({'a', 100ms}), candidate({'b', 1ms}), unable}});
  EXPECT_EQ(series[0].name, "b");
  EXPECT_EQ(series[0].setback, "a setup of unable failed: no such GPU");
}

} // namespace
} // namespace mjpegcl::bench
