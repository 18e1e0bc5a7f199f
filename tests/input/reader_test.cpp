#include "input/files.hpp"

#include <atomic>
#include <fstream>
#include <future>

#include <sys/stat.h>

namespace mjpegcl::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class Reading : public InFolder {
protected:
  const std::vector<std::string> frames = clip(4);

  /// Frames of many sizes that fill several of the reader's blocks.
  [[nodiscard]] std::vector<std::string> long_clip() const {
    std::vector<std::string> padded;
    for (std::size_t index = 0; index < 300; ++index) {
      padded.push_back(frames[index % frames.size()]);
      padded.back().insert(padded.back().size() - 2, index * 997, '\0');
    }
    return padded;
  }
};

TEST_F(Reading, FeedsADecoderInAFewLines) {
  std::vector<std::int64_t> seen;
  Reader reader{write("clip.mjpeg", join(frames))};
  Decoder decoder{{.route = Route::libjpeg, .max_frames_in_flight = 2}};
  while (const auto frame = reader.decode(decoder)) {
    EXPECT_EQ(frame->status, Status::clean);
    seen.push_back(frame->timestamp);
  }
  EXPECT_THAT(seen, ElementsAre(0, 1, 2, 3));
}

TEST_F(Reading, DecodesTheFramesAheadOfAFailureBeforeItTellsOfIt) {
  Reader reader{std::vector{write("first.mjpeg", join(frames)), write("gone.jpg", frames[0])}};
  fs::remove("gone.jpg");
  Decoder decoder{{.route = Route::libjpeg}};
  for (std::size_t count = 0; count < frames.size(); ++count) EXPECT_TRUE(reader.decode(decoder));
  EXPECT_THAT([&] { reader.decode(decoder); },
              testing::ThrowsMessage<Error>(HasSubstr("gone.jpg")));
}

TEST_F(Reading, GivesTheFramesOfALongFileInOrder) {
  const auto expected = long_clip();
  std::vector<Packet> packets;
  {
    Reader reader{write("long.mjpeg", join(expected))};
    EXPECT_FALSE(reader.info().is_live);
    packets = read_all(reader);
  }
  EXPECT_TRUE(contents(packets) == expected);
  EXPECT_EQ(packets.back().tag + expected.back().size(), fs::file_size("long.mjpeg"));
  EXPECT_EQ(packets[1].owner, packets[2].owner);
}

TEST_F(Reading, EndsEarlyWhenTheFileShrinks) {
  auto expected = long_clip();
  Reader reader{write("long.mjpeg", join(expected))};
  expected.resize(200);
  fs::resize_file("long.mjpeg", join(expected).size());
  EXPECT_TRUE(contents(read_all(reader)) == expected);
}

TEST_F(Reading, TakesANameAsOnlyAName) {
  for (const auto* name : {"concat:a|b", "pipe:0", "file:x", "frame%03d.jpg", "clip.avi"}) {
    Reader reader{write(name, join(frames))};
    EXPECT_EQ(contents(read_all(reader)), frames) << name;
  }
}

TEST_F(Reading, JoinsTheJpegsOfAFolderInTheOrderOfTheirNumbers) {
  fs::create_directories("shots/nested.jpg");
  write("shots/11.JPG", frames[2]);
  write("shots/010.jpeg", frames[1]);
  write("shots/9.jpg", frames[0]);
  write("shots/12.jpg", "");
  write("shots/unnamed", frames[3]);
  write("shots/._9.jpg", "a resource fork");
  write("shots/Thumbs.db", "a cache" + frames[0]);
  Reader reader{std::vector<std::string>{"shots", write("more.mjpeg", frames[0] + frames[1])}};
  const auto packets = read_all(reader);
  EXPECT_THAT(contents(packets),
              ElementsAre(frames[0], frames[1], frames[2], "", frames[3], frames[0], frames[1]));
  EXPECT_EQ(packets.back().timestamp, 6);
  EXPECT_EQ(reader.info().files.at(reader.file_index()), "more.mjpeg");
}

TEST_F(Reading, ListsAFolderInTheOrderOfTaking) {
  const std::vector<std::string> orders[] = {
      {"IMG_9.jpg", "IMG_31.jpg", "IMG_31 (1).jpg", "IMG_31 (10).jpg", "IMG_31-2.jpg",
       "IMG_32.jpg"},
      {"7.jpg", "7.033.jpg", "7.25.jpg", "7.5.jpg", "10.1.jpg"},
      {"2020.1.9.jpg", "2020.1.10.jpg", "2020.2.1.jpg"},
      {"cam2.8.jpg", "cam2.9.jpg", "cam2.10.jpg", "cam2.11.jpg"},
  };
  for (const auto& names : orders) {
    fs::remove_all("shots");
    fs::create_directory("shots");
    for (const std::string& name : names) write("shots/" + name, "");
    std::vector<std::string> listed;
    for (const FolderEntry& entry : list_folder("shots")) listed.push_back(entry.path.substr(6));
    EXPECT_EQ(listed, names);
  }
}

TEST_F(Reading, TellsWhyAFileOfAFolderHoldsNoFrame) {
  fs::create_directory("shots");
  fs::create_symlink("nowhere", "shots/1.jpg");
  write("shots/2.jpg", "\x89PNG\r\n\x1A\n" + frames[0]);
  write("shots/3.jpg", frames[0]);
  Reader reader{"shots"};
  const auto packets = read_all(reader);
  EXPECT_THAT(packets.at(0).loss.value().cause, HasSubstr("link that leads nowhere"));
  EXPECT_THAT(packets.at(1).loss.value().cause, HasSubstr("a PNG image"));
  EXPECT_EQ(packets.at(2).timestamp, 2);
}

TEST_F(Reading, LendsTablesWithinAStreamButNotToAnotherFile) {
  std::string bare = frames[1];
  bare.erase(bare.find("\xFF\xDB"), 2 * 69);
  Reader reader{std::vector{write("a.mjpeg", frames[0] + bare), write("b.jpg", bare)}};
  const auto packets = read_all(reader);
  EXPECT_EQ(probe(packets.at(1).data).width, 64);
  EXPECT_EQ(text_of(packets.at(2).data), bare);
}

TEST_F(Reading, TakesNoSenselessDensityForAPixelAspect) {
  const auto aspect_with = [&](const std::string& densities) {
    std::string frame = frames[0];
    return Reader{write("a.jpg", frame.replace(13, 5, densities))}.info().pixel_aspect;
  };
  EXPECT_EQ(aspect_with("\1\0\x64\0\xC8"s), (Ratio{2, 1}));
  EXPECT_FALSE(aspect_with("\1\1\x2C\0\1"s));
}

TEST_F(Reading, LosesNothingByJoiningAPipeInMidFrame) {
  ASSERT_EQ(mkfifo("camera", S_IRWXU), 0);
  const auto writing =
      std::async(std::launch::async, [&] { write("camera", frames[0].substr(100) + frames[1]); });
  Reader reader{"camera"};
  EXPECT_THAT(contents(read_all(reader)), ElementsAre(frames[1]));
}

TEST_F(Reading, PairsTheFieldsOfARawStreamWhenTold) {
  Reader reader{write("fields.mjpeg", join(frames)), {.field_order = FieldOrder::bottom_first}};
  const auto packets = read_all(reader);
  EXPECT_THAT(contents(packets), ElementsAre(frames[0] + frames[1], frames[2] + frames[3]));
  EXPECT_EQ(packets.back().field_order, FieldOrder::bottom_first);
  EXPECT_EQ(packets.back().timestamp, 1);
}

TEST_F(Reading, GivesEachFrameOfAPipeAtOnceAndCanBeInterrupted) {
  ASSERT_EQ(mkfifo("camera", S_IRWXU), 0);
  std::fstream camera{"camera"};
  camera << frames[0] << std::flush;
  std::atomic<bool> stop = false;
  Reader reader{"camera", {.interrupted = [&] { return stop.load(); }}};
  EXPECT_TRUE(reader.info().is_live);
  EXPECT_EQ(text_of(reader.next().value().data), frames[0]);
  camera << frames[1] << frames[2].substr(0, 900) << std::flush;
  EXPECT_EQ(text_of(reader.next().value().data), frames[1]);

  auto waiting = std::async(std::launch::async, [&] { return reader.next(); });
  stop = true;
  EXPECT_FALSE(waiting.get());
}

TEST_F(Reading, SaysWhyAnInputCannotBeRead) {
  fs::create_directory("bare");
  write("a.jpg", frames[0]);
  const auto avi = write("a.avi", "RIFF....AVI LIST");
  const std::pair<std::vector<std::string>, const char*> cases[] = {
      {{"absent"}, "absent: No such file"},
      {{"a.jpg", "absent"}, "absent: No such file"},
      {{write("empty", "")}, "empty: no JPEG frames"},
      {{write("page", "<html>401</html>")}, "page: no JPEG frames"},
      {{"bare"}, "bare: no JPEG files"},
      {{write("list.mjpeg", "#EXTM3U\na.jpg\n")}, "a playlist is not"},
      {{write("concat.avi", "ffconcat version 1.0\nfile a.jpg\n")}, "a playlist is not"},
      {{write("photo.jpg", "II*\0"s + frames[0])}, "a TIFF"},
      {{"a.jpg", avi}, "a.avi: an AVI file cannot be joined"},
#ifndef MJPEGCL_WITH_LIBAVFORMAT
      {{avi}, "a.avi: an AVI file needs a build with libavformat"},
#endif
  };
  for (const auto& [inputs, message] : cases) EXPECT_THAT(refusal(inputs), HasSubstr(message));
}

TEST(DisplayName, HoldsNoPassword) {
  const std::pair<const char*, const char*> cases[] = {
      {"rtsp://admin:secret@camera:554/live", "rtsp://camera:554/live"},
      {"http://admin:se@cr/et@camera/", "http://camera/"},
      {"http://admin:sec?ret@camera/", "http://..."},
      {"http://camera/video.cgi?user=admin&pwd=secret", "http://camera/video.cgi..."},
      {"http://camera/video.cgi?pwd=sec@ret", "http://..."},
      {"rtsp://camera/user=admin_password=secret", "rtsp://camera/user..."},
      {"HTTP://admin:secret@camera", "HTTP://camera"},
      {"me@home/a=b?.avi", "me@home/a=b?.avi"},
  };
  for (const auto& [input, shown] : cases) EXPECT_EQ(display_name(input), shown);
}

} // namespace
} // namespace mjpegcl::test
