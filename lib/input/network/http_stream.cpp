// http and https. The body is sniffed and split as a file would be, because cameras get their
// boundaries and part lengths wrong.
#include "input/network/transfer.hpp"
#include "input/source.hpp"
#include "input/text.hpp"
#include "jpeg/markers.hpp"

#include <algorithm>

namespace mjpegcl::input {
namespace {

/// The ways to ask for the body. The reader moves down this list until the answer is usable.
enum class RequestMode {
  ranged,  ///< Asks for a range, to learn whether the server lets the reader seek.
  plain,   ///< For a server that refuses ranges, or sends the wrong one.
  endless, ///< HTTP/1.0 with Content-Length ignored: the body lasts until the server hangs up.
  /// The same request, but the response's head is treated as part of the body, and the splitter
  /// skips it.
  unparsed,
};

/// "Content-Range: bytes 100-199/500" has the start 100 and the total 500.
struct ContentRange {
  explicit ContentRange(const Response& response) {
    const std::string_view range = response.field("content-range");
    const std::size_t first_digit = std::min(range.find_first_of("0123456789"), range.size());
    start = leading_number<std::uint64_t>(range.substr(first_digit));
    total = leading_number<std::uint64_t>(text_after(range, "/"));
  }

  std::optional<std::uint64_t> start;
  std::optional<std::uint64_t> total;
};

bool is_multipart(const Response& response) {
  return lowercase(response.field("content-type")).starts_with("multipart/");
}

bool is_part_of_file(const Response& response) {
  constexpr int partial_content = 206;
  return response.status == partial_content && !is_multipart(response);
}

/// Some cameras state a length for an endless body. They give that of the first part, or zero, or
/// -1, or the largest number that their integer type holds.
bool has_believable_length(const Response& response) {
  constexpr std::int64_t petabyte = std::int64_t{1} << 50;
  const auto length = leading_number<std::int64_t>(response.field("content-length")).value_or(0);
  return !is_multipart(response) && length > 0 && length < petabyte && length != INT32_MAX &&
         length != UINT32_MAX;
}

/// Servers refuse a range with all sorts of statuses, or by hanging up.
bool refuses_ranges(const Response& response) {
  if (response.status == 0) return response.is_hang_up() && response.body.empty();
  return response.status >= 400 && response.error() == ErrorCode::io;
}

/// Returns the mode to try next, or nothing if no other mode would get a better response.
std::optional<RequestMode> next_mode(RequestMode tried, const Response& response) {
  if (tried == RequestMode::ranged && refuses_ranges(response)) return RequestMode::plain;
  if (tried == RequestMode::unparsed || !response.is_success()) return {};
  if (response.result == CURLE_WEIRD_SERVER_REPLY)
    return tried == RequestMode::endless ? RequestMode::unparsed : RequestMode::endless;
  if (tried == RequestMode::ranged && is_part_of_file(response)) {
    const ContentRange range{response};
    if (range.start == 0U && range.total) return {};
    return RequestMode::plain;
  }
  const bool has_bogus_length =
      response.fields.contains("content-length") && !has_believable_length(response);
  if (tried != RequestMode::endless && has_bogus_length) return RequestMode::endless;
  return {};
}

class HttpStream final : public ByteStream {
public:
  HttpStream(const std::string& address, const ReaderOptions& options)
      : ByteStream{display_name(address)}, deadline_{name(), options} {
    Location location{address};
    for (open(location); response().is_redirect(); open(location))
      location.follow(response().field("location"));
    if (response().status == 0) check_unparsed_head();
    const bool needs_fields = response().status == 401 || response().status / 100 == 3;
    if (needs_fields && response().result == CURLE_WEIRD_SERVER_REPLY)
      refuse_malformed_response("the status " + std::to_string(response().status));
    // A failure after the first bytes of the body is reported once those bytes have been read.
    if (response().body.empty() || response().status >= 300) transfer_->check_response();

    if (is_part_of_file(response())) {
      check_range(0);
      if (mode_ == RequestMode::ranged) size_ = ContentRange{response()}.total;
    }
    is_camera_ = !size_ && !has_believable_length(response());
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }
  [[nodiscard]] bool is_camera() const override { return is_camera_; }
  void note_frame() override { deadline_.renew(); }

private:
  /// Tries one mode after another until the response is a redirect, a failure or a usable body.
  void open(const Location& location) {
    // Each location gets a new transfer, so that an earlier location's login is not sent to it.
    transfer_ = std::make_unique<Transfer>(location);
    transfer_->set(CURLOPT_FAILONERROR, 1L);
    transfer_->set(CURLOPT_HTTP09_ALLOWED, 1L); // Some cameras send no status line.
    for (std::optional next = RequestMode::ranged; next; next = next_mode(mode_, response())) {
      mode_ = *next;
      request(0);
    }
  }

  /// Requests the body from `offset` on, and waits for its first bytes.
  void request(std::uint64_t offset) {
    const std::string range = std::to_string(offset) + "-";
    transfer_->set(CURLOPT_RANGE, mode_ == RequestMode::ranged ? range.c_str() : nullptr);
    if (mode_ == RequestMode::endless) {
      transfer_->set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_0});
      transfer_->set(CURLOPT_IGNORE_CONTENT_LENGTH, 1L);
    }
    if (mode_ == RequestMode::unparsed) {
      transfer_->repeat_unparsed(deadline_);
    } else {
      transfer_->start();
    }
    body_offset_ = offset;
    transfer_->run(deadline_, [&] { return !response().body.empty() || response().is_redirect(); });
  }

  /// A head that libcurl did not parse is harmless junk ahead of the first frame, unless it says
  /// something that the reader would have to act on.
  void check_unparsed_head() {
    constexpr std::size_t longest_head = 4096;
    const auto start = [&] { return jpeg::as_text(response().body).substr(0, longest_head); };
    const auto head_size = [&] { return std::min(start().find("\r\n\r\n"), start().find('\xFF')); };
    const auto has_head = [&] {
      return head_size() < longest_head || start().size() == longest_head;
    };
    if (!has_head()) transfer_->run(deadline_, has_head);

    const std::string head = lowercase(start().substr(0, head_size()));
    const int status =
        leading_number<int>(text_after(text_after(head, "http/1."), " ")).value_or(0);
    if (status >= 300) refuse_malformed_response("the status " + std::to_string(status));
    if (text_after(head, "transfer-encoding:").find("chunked") != head.npos)
      refuse_malformed_response("chunks");
  }

  [[noreturn]] void refuse_malformed_response(const std::string& obstacle) const {
    transfer_->fail(ErrorCode::unsupported,
                    "the server's answer has a late or doubled status line, or no blank line "
                    "after its fields, together with " +
                        obstacle + "; try to pipe it in from `wget --auth-no-challenge -O -`");
  }

  void check_range(std::uint64_t offset) {
    const ContentRange range{response()};
    if (!is_part_of_file(response()) || range.start != offset || response().body.empty() ||
        (size_ && range.total != size_)) {
      transfer_->fail(ErrorCode::io, "the server does not send the part that it was asked for");
    }
  }

  std::size_t read_some(std::span<std::uint8_t> buffer) override {
    // A short skip, such as over a chunk of audio, is quicker to read through than to make a new
    // request for.
    constexpr std::uint64_t longest_skip = 1 << 20;
    if (size_ && position_ >= *size_) return 0;
    if (position_ < body_offset_ || position_ > body_end() + longest_skip) resume_at(position_);
    while (position_ >= body_end()) {
      if (receive()) continue;
      if (!size_) return 0;
      resume_at(position_); // A server may send less than it was asked for.
    }
    const Bytes rest = Bytes{response().body}.subspan(position_ - body_offset_);
    const std::size_t count = std::min(rest.size(), buffer.size());
    std::copy_n(rest.begin(), count, buffer.begin());
    position_ += count;
    return count;
  }

  void move_to(std::uint64_t offset) override { position_ = offset; }

  void resume_at(std::uint64_t offset) {
    deadline_.renew();
    request(offset);
    if (response().body.empty()) transfer_->check_response();
    check_range(offset);
  }

  /// Replaces the body so far with the bytes that follow it. False at the end of the answer.
  bool receive() {
    if (!is_camera_) deadline_.renew(); // For a download, any byte is progress.
    body_offset_ = body_end();
    response().body.clear();
    transfer_->run(deadline_, [&] { return !response().body.empty(); });
    if (!response().body.empty()) return true;
    // A camera's body ends when it hangs up, even in the middle of a chunk.
    if (!is_camera_ || !response().is_hang_up()) transfer_->check_result();
    return false;
  }

  Response& response() { return transfer_->response(); }
  std::uint64_t body_end() { return body_offset_ + response().body.size(); }

  Deadline deadline_;
  std::unique_ptr<Transfer> transfer_;
  RequestMode mode_ = RequestMode::ranged;
  bool is_camera_ = false;
  std::optional<std::uint64_t> size_;
  std::uint64_t position_ = 0;
  std::uint64_t body_offset_ = 0; ///< The file offset at which `response().body` begins.
};

} // namespace

std::unique_ptr<ByteStream> open_http(const std::string& address, const ReaderOptions& options) {
  return std::make_unique<HttpStream>(address, options);
}

} // namespace mjpegcl::input
