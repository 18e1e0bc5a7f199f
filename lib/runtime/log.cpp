#include "runtime/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <mutex>

namespace mjpegcl::runtime {
namespace {

static_assert(spdlog::level::err - spdlog::level::debug == static_cast<int>(LogLevel::error));

class CallerSink : public spdlog::sinks::base_sink<std::mutex> {
public:
  explicit CallerSink(LogSink callback) : callback_{std::move(callback)} {}

private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    callback_(static_cast<LogLevel>(message.level - spdlog::level::debug),
              {message.payload.data(), message.payload.size()});
  }
  void flush_() override {}

  LogSink callback_;
};

} // namespace

std::shared_ptr<spdlog::logger> make_logger(const Options& options) {
  const spdlog::sink_ptr sink = options.log
                                    ? spdlog::sink_ptr{std::make_shared<CallerSink>(options.log)}
                                    : std::make_shared<spdlog::sinks::stderr_sink_mt>();
  auto logger = std::make_shared<spdlog::logger>("mjpegcl", sink);
  logger->set_pattern("%n: %l: %v");
  logger->set_level(static_cast<spdlog::level::level_enum>(spdlog::level::debug +
                                                           static_cast<int>(options.log_level)));
  return logger;
}

} // namespace mjpegcl::runtime
