// http and https through libcurl, since libavformat follows redirects wherever they lead. The body
// is sniffed and split as a file would be: cameras get their boundaries and part lengths wrong.
#include "input/address.hpp"
#include "input/patience.hpp"
#include "input/source.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <charconv>

#include <strings.h>

namespace mjpegcl::input {
namespace {

/// Escapes what people leave as it is: spaces, and an @ in a password.
std::string to_url(std::string_view address) {
  const std::size_t host_end = address.find_first_of("/?#", address.find("//") + 2);
  const std::size_t user_end = address.rfind('@', host_end);
  std::string url;
  for (std::size_t at = 0; at < address.size(); ++at) {
    const bool is_in_user = user_end != address.npos && at < user_end;
    if (address[at] == ' ') {
      url += "%20";
    } else if (address[at] == '@' && is_in_user) {
      url += "%40";
    } else {
      url += address[at];
    }
  }
  return url;
}

class HttpStream final : public ByteStream {
public:
  HttpStream(const std::string& address, const ReaderOptions& options)
      : ByteStream{display_name(address)}, patience_{options} {
    if (!transfer_ || !driver_) throw std::bad_alloc{};
    set(CURLOPT_URL, to_url(address).c_str());
    set(CURLOPT_USERAGENT, "mjpegcl");
    set(CURLOPT_HTTPAUTH, CURLAUTH_BASIC | CURLAUTH_DIGEST);
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_HEADERFUNCTION, take_header);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, take_body);
    set(CURLOPT_WRITEDATA, this);
    request(0);
    if (ask<long>(CURLINFO_RESPONSE_CODE) == partial_content) size_ = stated_size_;
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }

private:
  static constexpr long partial_content = 206;

  std::size_t read_some(std::span<std::uint8_t> buffer) override {
    // Reading past a chunk of sound is quicker than a new request.
    constexpr std::uint64_t longest_skip = 1 << 20;
    if (size_ && position_ >= *size_) return 0;
    if (position_ < body_offset_ || position_ > body_end() + longest_skip) request(position_);
    while (position_ >= body_end()) {
      if (receive()) continue;
      if (!size_) return 0;
      request(position_); // A server may send less than it was asked for.
    }
    const Bytes rest = Bytes{body_}.subspan(position_ - body_offset_);
    const std::size_t count = std::min(rest.size(), buffer.size());
    std::copy_n(rest.begin(), count, buffer.begin());
    position_ += count;
    return count;
  }

  void move_to(std::uint64_t offset) override { position_ = offset; }

  /// Asks for all from `offset` on, and waits for the first of it.
  void request(std::uint64_t offset) {
    curl_multi_remove_handle(driver_.get(), transfer_.get());
    set(CURLOPT_RANGE, (std::to_string(offset) + "-").c_str());
    check(curl_multi_add_handle(driver_.get(), transfer_.get()));
    body_.clear();
    body_offset_ = offset;
    result_.reset();
    const bool has_bytes = receive();
    if (size_ && (!has_bytes || ask<long>(CURLINFO_RESPONSE_CODE) != partial_content))
      fail("the server does not send the part that it was asked for");
  }

  /// Replaces `body_` with the bytes that follow it. False at the end of the answer.
  bool receive() {
    constexpr int poll_milliseconds = 100;
    body_offset_ = body_end();
    body_.clear();
    for (patience_.begin_wait(); !result_; patience_.check(name())) {
      advance();
      if (!body_.empty()) return true;
      if (result_) break;
      check(curl_multi_poll(driver_.get(), nullptr, 0, poll_milliseconds, nullptr));
    }
    // A body of no stated length ends when the camera hangs up, even in the middle of a chunk.
    const bool is_endless = ask<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T) < 0;
    if (result_ == CURLE_PARTIAL_FILE && is_endless) return false;
    if (result_ == CURLE_HTTP_RETURNED_ERROR)
      fail("the server answers with status " + std::to_string(ask<long>(CURLINFO_RESPONSE_CODE)));
    check(*result_);
    return false;
  }

  /// Does what can be done without waiting.
  void advance() {
    int count = 0;
    check(curl_multi_perform(driver_.get(), &count));
    if (const CURLMsg* done = curl_multi_info_read(driver_.get(), &count))
      result_ = done->data.result;
    if (is_redirect()) refuse_redirect(name());
  }

  [[nodiscard]] bool is_redirect() const noexcept {
    long status = 0;
    return curl_easy_getinfo(transfer_.get(), CURLINFO_RESPONSE_CODE, &status) == CURLE_OK &&
           status / 100 == 3;
  }

  /// Finds the size in "Content-Range: bytes 0-99/100".
  static std::size_t take_header(char* text, std::size_t, std::size_t size, void* self) {
    // A redirect ends at its status line: libcurl 7.88 would leak the address that follows.
    if (static_cast<HttpStream*>(self)->is_redirect()) return 0;
    constexpr std::string_view field = "Content-Range:";
    const std::size_t slash = std::string_view{text, size}.find('/');
    std::uint64_t total = 0;
    if (slash < size && strncasecmp(text, field.data(), std::min(size, field.size())) == 0 &&
        std::from_chars(text + slash + 1, text + size, total).ec == std::errc{}) {
      static_cast<HttpStream*>(self)->stated_size_ = total;
    }
    return size;
  }

  static std::size_t take_body(char* bytes, std::size_t, std::size_t size, void* self) try {
    auto& body = static_cast<HttpStream*>(self)->body_;
    body.insert(body.end(), bytes, bytes + size);
    return size;
  } catch (const std::bad_alloc&) {
    return 0; // This fails the transfer.
  }

  template <typename Value>
  void set(CURLoption option, Value value) {
    check(curl_easy_setopt(transfer_.get(), option, value));
  }

  template <typename Value>
  [[nodiscard]] Value ask(CURLINFO what) const {
    Value value{};
    check(curl_easy_getinfo(transfer_.get(), what, &value));
    return value;
  }

  // Only libcurl's fixed texts are told: its detailed ones quote parts of the address.
  void check(CURLcode code) const {
    if (code != CURLE_OK) fail(curl_easy_strerror(code));
  }
  void check(CURLMcode code) const {
    if (code != CURLM_OK) fail(curl_multi_strerror(code));
  }
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error{ErrorCode::io, name() + ": " + cause};
  }

  [[nodiscard]] std::uint64_t body_end() const { return body_offset_ + body_.size(); }

  Patience patience_;
  std::optional<std::uint64_t> stated_size_;
  std::optional<std::uint64_t> size_;
  std::uint64_t position_ = 0;
  std::vector<std::uint8_t> body_; ///< The bytes that came last.
  std::uint64_t body_offset_ = 0;
  std::optional<CURLcode> result_; ///< Set once the answer has ended.
  // In this order, so that the transfer leaves its driver before that is gone.
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> driver_{curl_multi_init(),
                                                                curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> transfer_{curl_easy_init(),
                                                                curl_easy_cleanup};
};

} // namespace

std::unique_ptr<ByteStream> open_http(const std::string& address, const ReaderOptions& options) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw Error{ErrorCode::io, curl_easy_strerror(started)};
  return std::make_unique<HttpStream>(address, options);
}

} // namespace mjpegcl::input
