#include "contenders/programs.hpp"

#include "clips/files.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include <future>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mjpegcl::bench {
namespace {

namespace fs = std::filesystem;

std::string last_line(const fs::path& file) {
  std::ifstream stream{file};
  std::string last;
  for (std::string line; std::getline(stream, line);)
    if (!line.empty()) last = line;
  return last;
}

std::string output_of(const Command& command) {
  const TemporaryFolder folder;
  run_program(command, folder / "output");
  return read_file(folder / "output");
}

/// The pipe is as large as the system allows anyone, and is read in pieces of that size.
void run_into_pipe(const Command& command) {
  constexpr std::size_t pipe_bytes = 1 << 20;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error{errno, std::generic_category()};
  fcntl(ends[0], F_SETPIPE_SZ, pipe_bytes);
  auto running = std::async(std::launch::async, [&] {
    const std::unique_ptr<int, void (*)(int*)> closer{&ends[1], [](int* end) { close(*end); }};
    run_program(command, fmt::format("/dev/fd/{}", ends[1]));
  });
  std::vector<char> buffer(pipe_bytes);
  while (read(ends[0], buffer.data(), buffer.size()) > 0) continue;
  close(ends[0]);
  running.get();
}

class Program final : public Contender {
public:
  explicit Program(ProgramJob job) : job_{std::move(job)} {}

  void decode(std::size_t, std::size_t count) override {
    for (std::size_t done = 0; done < count; done += job_.frames) {
      job_.into_pipe ? run_into_pipe(job_.timed) : run_program(job_.timed);
    }
  }

  std::string verify() override {
    std::string runs = fmt::format("a process for {} frames", job_.frames);
    if (job_.sample.empty()) return runs;
    const std::string output = output_of(job_.sample);
    if (output.empty() || output != output_of(job_.reference))
      throw WrongResult{"its output is not libjpeg-turbo's"};
    return "exact; " + runs;
  }

  [[nodiscard]] Setup setup() const override { return {}; }
  [[nodiscard]] std::size_t granule() const override { return job_.frames; }
  [[nodiscard]] bool starts_cold() const override { return true; }

private:
  ProgramJob job_;
};

} // namespace

std::optional<std::string> find_program(const std::string& name) {
  std::vector<std::string> folders;
  if (const char* path = std::getenv("PATH")) boost::split(folders, path, boost::is_any_of(":"));
  folders.insert(folders.begin(), fs::read_symlink("/proc/self/exe").parent_path());
  for (const std::string& folder : folders)
    if (const fs::path file = fs::path{folder} / name; access(file.c_str(), X_OK) == 0)
      return file.string();
  return std::nullopt;
}

void run_program(const Command& command, const fs::path& output) {
  const TemporaryFolder folder;
  const std::string log = folder / "log";
  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  pid_t child = 0;
  const int error = posix_spawn(&child, words.front(), &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error{error, std::generic_category(), command.front()};

  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error{fmt::format("{} failed: {}", command.front(), last_line(log))};
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "mjpegcl-bench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error{errno, std::generic_category(), name};
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Candidate program_candidate(std::string name, Side side, const ProgramJob& job) {
  return {std::move(name), side, [job] { return std::make_unique<Program>(job); }};
}

} // namespace mjpegcl::bench
