// Frames that a container held or listed, and that do not come out.
#include "input/muxer.hpp"

#include <future>
#include <random>

#include <sys/stat.h>

namespace mjpegcl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int frame_count = 24;

struct Kind {
  const char* name;
  const char* path; ///< Null for a raw stream.
  const char* options = "";
  bool has_audio = false;
  bool loses_index = false; ///< As an AVI does whose recorder was switched off.
  bool states_length = true;
};

constexpr Kind kinds[] = {
    {.name = "raw", .path = nullptr, .states_length = false},
    {.name = "avi", .path = "clip.avi"},
    {.name = "avi_with_sound", .path = "clip.avi", .has_audio = true},
    {.name = "avi_without_index", .path = "clip.avi", .loses_index = true},
    {.name = "avi_without_index_with_sound",
     .path = "clip.avi",
     .has_audio = true,
     .loses_index = true},
    {.name = "mov", .path = "clip.mov", .options = "movflags=faststart", .has_audio = true},
    {.name = "fragmented_mov",
     .path = "clip.mov",
     .options = "movflags=empty_moov:frag_duration=150000",
     .has_audio = true,
     .states_length = false},
    {.name = "matroska", .path = "clip.mkv", .options = "cluster_time_limit=150"},
    {.name = "matroska_with_sound",
     .path = "clip.mkv",
     .options = "cluster_time_limit=150",
     .has_audio = true},
    {.name = "live_matroska",
     .path = "clip.mkv",
     .options = "live=1:cluster_time_limit=150",
     .states_length = false},
    // As in real recordings, a frame is larger than the padding that an ASF packet may have.
    {.name = "asf", .path = "clip.asf", .options = "packet_size=1024", .has_audio = true},
    {.name = "nut", .path = "clip.nut", .has_audio = true, .states_length = false},
};

/// Frames that carry their numbers in a comment.
const std::vector<std::string>& numbered_frames() {
  static const std::vector<std::string> frames = [] {
    std::vector<std::string> made = clip(frame_count, {.width = 96, .height = 64});
    for (std::size_t number = 0; number < made.size(); ++number)
      made[number].insert(
          20, segment(0xFE, "<" + std::to_string(number) + " " + std::to_string(number) + ">"));
    return made;
  }();
  return frames;
}

std::optional<int> number_of(const Packet& packet) {
  const std::string start = text_of(packet.data).substr(0, 31);
  for (int number = 0; number < frame_count; ++number) {
    if (start == numbered_frames()[number].substr(0, 31)) return number;
  }
  return {};
}

enum class Damage { bit, zeros, garbage, removal, cut };

class Losses : public InFolder, public testing::WithParamInterface<Kind> {
protected:
  static std::string make_file(const std::vector<std::int64_t>& timestamps = {}) {
    const Kind& kind = GetParam();
    if (kind.path == nullptr) return join(numbered_frames());
    std::string file = read_file(mux(kind.path, {.packets = numbered_frames(),
                                                 .timestamps = timestamps,
                                                 .width = 96,
                                                 .height = 64,
                                                 .has_audio = kind.has_audio,
                                                 .options = kind.options}));
    if (kind.loses_index) file.resize(file.rfind("idx1"));
    return file;
  }

  /// Where a frame's first bytes are. ASF may have cut them apart.
  static std::size_t start_of(const std::string& file, int number) {
    return file.find(numbered_frames()[number].substr(0, 31));
  }

  /// Describes the first run of frames that neither comes out nor lies beside a report. If
  /// the damage `hides_its_place`, a report anywhere will do.
  std::string silent_loss(const std::string& path, bool hides_its_place) try {
    Reader reader{path};
    int expected = 0;
    bool is_reported = false;
    std::string lost;
    const auto reach = [&](int number) {
      if (number > expected && !is_reported && lost.empty())
        lost = "frames " + std::to_string(expected) + " to " + std::to_string(number - 1);
    };
    while (const auto packet = reader.next()) {
      const bool is_clean = decoder_.decode(std::span{&*packet, 1}).front().status == Status::clean;
      if (!is_clean && hides_its_place) return {};
      is_reported |= !is_clean;
      const std::optional<int> number = number_of(*packet);
      if (!number) {
        ++expected;
        continue;
      }
      reach(*number);
      expected = *number + 1;
      is_reported = !is_clean;
    }
    reach(frame_count);
    return lost;
  } catch (const Error&) {
    return {};
  }

private:
  Decoder decoder_{{.scale = 8, .route = Route::libjpeg, .threads = 1}};
};

INSTANTIATE_TEST_SUITE_P(All, Losses, testing::ValuesIn(kinds),
                         [](const auto& test) { return test.param.name; });

TEST_P(Losses, AreNotSeenInStallsOrJitter) {
  std::mt19937 random{3};
  for (int round = 0; round < 10; ++round) {
    std::vector<std::int64_t> timestamps{0};
    while (timestamps.size() < frame_count)
      timestamps.push_back(timestamps.back() + 1 + (random() % 4 == 0 ? random() % 100 : 0));
    Reader reader{write("whole", make_file(timestamps))};
    EXPECT_TRUE(contents(read_all(reader)) == numbered_frames()) << round;
    EXPECT_EQ(reader.missing_frames(), 0) << round;
  }
}

TEST_P(Losses, AreAlwaysReported) {
  const std::string whole = make_file();
  const std::size_t frame_size = numbered_frames()[0].size();
  const std::size_t spared_from = whole.rfind("\xFF\xD9") - 100;
  const bool is_raw = GetParam().path == nullptr;
  std::mt19937 random{1};
  for (int round = 0; round < 250; ++round) {
    // Half of the damage aims at the few bytes that frame a packet. A raw stream that lacks its
    // first bytes was only joined late, so there the first frame is spared.
    const std::size_t first = is_raw ? start_of(whole, 1) : 0;
    const std::size_t victim = start_of(whole, 1 + random() % (frame_count - 1));
    const std::size_t aimed = victim - random() % 16;
    const std::size_t at = random() % 2 == 0 && aimed < whole.size()
                               ? aimed
                               : first + random() % (whole.size() - first);
    const auto damage = static_cast<Damage>(random() % 5);
    const std::size_t draw = random();
    const std::size_t longest = random() % 2 == 0 ? 800 : 4 * frame_size;
    std::size_t size = std::min(1 + draw % longest, whole.size() - at);
    // If a file states no length, frames that are gone without a trace cannot be missed. That is
    // so for those that are taken out whole, cut off, or overwritten up to the very end.
    std::size_t cut_at = at;
    if (!GetParam().states_length) {
      if (damage == Damage::removal) size = std::min(size, frame_size / 4);
      size = std::min(size, spared_from - std::min(at, spared_from));
      cut_at = aimed + 100 + random() % (frame_size / 2);
    }
    std::string file = whole;
    switch (damage) {
    case Damage::bit: file[at] ^= 1 << random() % 8; break;
    case Damage::zeros: file.replace(at, size, size, '\0'); break;
    case Damage::garbage: file.replace(at, size, random_bytes(size, round + 1)); break;
    case Damage::removal: file.erase(at, size); break;
    case Damage::cut: file.resize(cut_at); break;
    }
    const bool hides_its_place = damage == Damage::removal || at < start_of(whole, 0);
    EXPECT_EQ(silent_loss(write("damaged", file), hides_its_place), "")
        << "round " << round << ": damage " << static_cast<int>(damage) << " at " << at << ", size "
        << size;
  }
}

class LossInAFile : public InFolder {
protected:
  static std::string file_of(const char* path, const char* options = "") {
    return read_file(mux(path, {.packets = numbered_frames(),
                                .width = 96,
                                .height = 64,
                                .rate = {25, 1},
                                .options = options}));
  }

  /// Expects one loss of frames `first` to `last`, and every other frame at its own time.
  static void expect_loss(const std::string& path, int first, int last, std::size_t offset) {
    Reader reader{path};
    int number = 0;
    while (const auto packet = reader.next()) {
      EXPECT_NEAR(reader.info().seconds_at(packet->timestamp).value(), number / 25.0, 0.001);
      ASSERT_EQ(packet->loss.has_value(), number == first) << number;
      if (packet->loss) {
        EXPECT_NEAR(packet->tag, offset, 32);
        number += static_cast<int>(packet->loss->frames);
      } else {
        EXPECT_EQ(number_of(*packet), number++);
      }
    }
    EXPECT_EQ(number, frame_count);
    EXPECT_EQ(reader.missing_frames(), last - first + 1);
  }
};

TEST_F(LossInAFile, AHoleInAnAviKeepsLaterFramesInTime) {
  std::string file = file_of("clip.avi");
  const std::size_t begin = file.find(numbered_frames()[5]) - 8;
  const std::size_t size = file.find(numbered_frames()[9]) - 8 - begin;
  file.replace(begin, size, size, '\0');
  expect_loss(write("indexed.avi", file), 5, 8, begin);
  file.resize(file.rfind("idx1"));
  expect_loss(write("unfinished.avi", file), 5, 8, begin);

  ASSERT_EQ(mkfifo("pipe", S_IRWXU), 0);
  const auto writing = std::async(std::launch::async, [&] { write("pipe", file); });
  expect_loss("pipe", 5, 8, begin);
}

TEST_F(LossInAFile, ADamagedMatroskaBlockCostsTheRestOfItsCluster) {
  std::string file = file_of("clip.mkv", "cluster_time_limit=10");
  const std::size_t begin = file.find(numbered_frames()[5]) + numbered_frames()[5].size();
  file[file.find(numbered_frames()[6]) - 4] ^= '\x80';
  expect_loss(write("clip.mkv", file), 6, 6, begin);
}

TEST_F(LossInAFile, ACutShowsInMatroskaWhateverItsStalls) {
  const Movie stalled{.packets = clip(6), .timestamps = {0, 1, 90, 91, 92, 93}};
  const std::string file = read_file(mux("clip.mkv", stalled));
  const std::string& last = stalled.packets[3];
  Reader reader{write("clip.mkv", file.substr(0, file.find(last) + last.size()))};
  const Loss loss = read_all(reader).back().loss.value();
  EXPECT_EQ(loss.frames, 2);
  EXPECT_THAT(loss.cause, HasSubstr("cut short"));
}

TEST_F(LossInAFile, ALastFrameIsMissedThatLibavformatTakesForSound) {
  std::string file = read_file(mux(
      "clip.nut", {.packets = numbered_frames(), .width = 96, .height = 64, .has_audio = true}));
  // The byte of a Huffman table that moves up to the frame's place is the code of a sound packet.
  file.erase(file.find(numbered_frames().back()) - 14, 488);
  Reader reader{write("clip.nut", file)};
  EXPECT_TRUE(read_all(reader).back().loss);
  EXPECT_EQ(reader.missing_frames(), 1);
}

TEST_F(LossInAFile, PaddingChunksInAnAviAreNoLossWhateverTheyHold) {
  std::string file = file_of("clip.avi");
  file.resize(file.rfind("idx1"));
  file.insert(file.find(numbered_frames()[7]) - 8,
              "JUNK\0\x40\0\0"s + join(numbered_frames()).substr(0, 0x4000));
  file.replace(file.find("movi") - 4, 4, 4, '\0');
  Reader reader{write("padded.avi", file)};
  EXPECT_TRUE(contents(read_all(reader)) == numbered_frames());
}

TEST_F(LossInAFile, ADecoderGivesAFailedFrameInItsPlace) {
  const std::string file = file_of("clip.avi");
  Reader reader{write("clip.avi", file.substr(0, file.find(numbered_frames()[2]) - 8))};
  Decoder decoder{{.route = Route::libjpeg}};
  std::vector<std::tuple<ErrorCode, std::uint64_t, std::int64_t>> seen;
  while (const auto frame = reader.decode(decoder))
    seen.emplace_back(frame->error, frame->lost_frames, frame->timestamp);
  EXPECT_THAT(seen,
              ElementsAre(std::tuple{ErrorCode::none, 0, 0}, std::tuple{ErrorCode::none, 0, 1},
                          std::tuple{ErrorCode::frames_lost, frame_count - 2, 2}));
}

} // namespace
} // namespace mjpegcl::test
