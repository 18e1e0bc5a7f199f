#include "runtime/resources.hpp"
#include "runtime/thread_pool.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <latch>

namespace mjpegcl::runtime {
namespace {

namespace fs = std::filesystem;

TEST(ThreadPool, ALoopDoesNotWaitForPostedTasks) {
  std::latch occupied{2};
  std::latch loop_done{1};
  ThreadPool pool{2};
  for (int thread = 0; thread < 2; ++thread) {
    pool.post([&](std::size_t) {
      occupied.count_down();
      loop_done.wait();
    });
  }
  occupied.wait();
  std::vector<std::size_t> threads(5);
  pool.for_each(threads.size(), 7,
                [&](std::size_t item, std::size_t thread) { threads[item] = thread; });
  loop_done.count_down();
  EXPECT_THAT(threads, testing::Each(7));
}

TEST(ThreadPool, LoopsShareTheirLimitOnThreads) {
  ThreadPool pool{8};
  std::latch all_started{8};
  pool.for_each(8, 8, [&](std::size_t, std::size_t) { all_started.arrive_and_wait(); });

  std::atomic<int> at_work = 0;
  std::atomic<int> done = 0;
  const auto run_loop = [&] {
    pool.for_each(
        20, 8,
        [&](std::size_t, std::size_t) {
          EXPECT_LE(++at_work, 3);
          std::this_thread::sleep_for(std::chrono::microseconds{200});
          --at_work;
          ++done;
        },
        3);
  };
  { const std::array callers{std::jthread{run_loop}, std::jthread{run_loop}}; }
  EXPECT_EQ(done, 40);
}

TEST(ThreadPool, ABacklogOfLoopsLiftsTheirLimit) {
  ThreadPool pool{4};
  std::latch two_at_work{2};
  std::atomic<int> done = 0;
  // The first task to start ends only once a second one runs beside it.
  const auto task = [&](std::size_t, std::size_t) {
    if (done++ < 2) two_at_work.arrive_and_wait();
  };
  const auto run_loop = [&] { pool.for_each(2, 4, task, 1); };
  {
    const std::array callers{std::jthread{run_loop}, std::jthread{run_loop},
                             std::jthread{run_loop}};
  }
  EXPECT_EQ(done, 6);
}

TEST(ControlGroups, TheLowestLimitOnTheWayToTheGroupCounts) {
  const fs::path root = fs::temp_directory_path() / ("mjpegcl-cgroup-" + std::to_string(getpid()));
  const auto write = [&](const fs::path& file, const char* text) {
    fs::create_directories((root / file).parent_path());
    std::ofstream{root / file} << text;
  };
  EXPECT_EQ(control_group_memory(root), SIZE_MAX);

  write("proc/self/cgroup", "0::/pod/app\n");
  write("sys/fs/cgroup/pod/app/memory.max", "max\n");
  EXPECT_EQ(control_group_memory(root), SIZE_MAX);
  write("sys/fs/cgroup/pod/memory.max", "5000\n");
  EXPECT_EQ(control_group_memory(root), 5000);

  // Version 1, in a container that has its own group mounted as the root.
  write("proc/self/cgroup", "5:cpu,cpuacct:/docker/1\n4:memory:/docker/1\n0::/\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(control_group_memory(root), 7000);
  fs::remove_all(root);
}

} // namespace
} // namespace mjpegcl::runtime
