#include "input/address.hpp"
#include "input/libav.hpp"
#include "input/source.hpp"

namespace mjpegcl::input {
namespace {

/// Only the transport is libavformat's. The body is sniffed and split as a file would be, since
/// cameras get their boundaries and part lengths wrong.
class HttpStream final : public ByteStream {
public:
  HttpStream(const std::string& address, const ReaderOptions& options)
      : ByteStream{display_name(address)}, supervisor_{name(), options} {
    Dictionary settings{
        {"protocol_whitelist", "http,https,httpproxy,tcp,tls"}, {"tls_verify", "1"}, {"icy", "0"}};
    const AVIOInterruptCB callback = supervisor_.interrupt_callback();
    const int result = supervisor_.run([&] {
      AVIOContext* opened = nullptr;
      const int status =
          avio_open2(&opened, address.c_str(), AVIO_FLAG_READ, &callback, settings.get());
      io_.reset(opened);
      return status;
    });
    const bool may_be_certificate = result == AVERROR(EIO) && address.starts_with("https");
    supervisor_.check(result, may_be_certificate ? "open it, perhaps for an untrusted certificate"
                                                 : "open it");
    length_ = avio_size(io_.get());
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override {
    if (io_->seekable == 0 || length_ < 0) return {};
    return length_;
  }

private:
  struct Close {
    void operator()(AVIOContext* io) const { avio_close(io); }
  };

  std::size_t read_some(std::span<std::uint8_t> buffer) override {
    const int count = supervisor_.run([&] {
      return avio_read_partial(io_.get(), buffer.data(), static_cast<int>(buffer.size()));
    });
    const int result = count == AVERROR_EOF ? io_->error : count;
    // A body of no stated length ends when the server hangs up, which libavformat calls an error.
    if (result == AVERROR(EIO) && length_ < 0) return 0;
    supervisor_.check(result, "read on");
    return result;
  }

  void move_to(std::uint64_t offset) override {
    const auto seek_there = [&] {
      return avio_seek(io_.get(), static_cast<std::int64_t>(offset), SEEK_SET);
    };
    supervisor_.check(supervisor_.run(seek_there), "seek");
  }

  Supervisor supervisor_;
  std::unique_ptr<AVIOContext, Close> io_;
  std::int64_t length_ = -1;
};

} // namespace

std::unique_ptr<ByteStream> open_http(const std::string& address, const ReaderOptions& options) {
  return std::make_unique<HttpStream>(address, options);
}

} // namespace mjpegcl::input
