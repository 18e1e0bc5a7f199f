// The use of libcurl that http and rtsp share.
#pragma once

#include "input/network/byte_meter.hpp"
#include "input/network/deadline.hpp"
#include "input/network/libcurl.hpp"
#include "input/network/location.hpp"

#include <deque>
#include <map>

namespace mjpegcl::input {

/// As much of the answer to a request as has arrived.
struct Response {
  int status = 0; ///< Zero if the answer does not begin with a status line.
  /// By name, in lower case. Of two fields with one name, the first counts.
  std::map<std::string, std::string, std::less<>> fields{};
  bool has_whole_head = false;
  std::size_t head_bytes = 0;
  std::vector<std::uint8_t> body{}; ///< The caller clears this as it consumes it.
  /// Set once the request has ended. A head that breaks the syntax gives CURLE_WEIRD_SERVER_REPLY.
  std::optional<CURLcode> result{};

  /// Empty if there is no such field.
  [[nodiscard]] std::string_view field(std::string_view name) const;
  [[nodiscard]] bool is_success() const { return status / 100 == 2; }
  [[nodiscard]] bool is_redirect() const { return status / 100 == 3 && has_whole_head; }
  /// What the status means if it is a refusal. HTTP and RTSP use the same numbers.
  [[nodiscard]] ErrorCode error() const;
  /// True if the request ended because the server closed or reset the connection.
  [[nodiscard]] bool is_hang_up() const;
};

/// Makes requests to one location, one at a time, and keeps the connection and the login between
/// them. libcurl works only inside run(), so it never reads far ahead of the caller.
class Transfer {
public:
  explicit Transfer(const Location& location);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  /// Sets one of libcurl's options for the requests that follow.
  template <typename Value>
  void set(CURLoption option, Value value) {
    check(curl_easy_setopt(easy_.get(), option, value));
  }
  /// Forbids new connections. From now on, a request that would need one fails as a hang-up.
  void pin_connection();
  /// How many bytes have come on the pinned connection that libcurl has not handed over. After a
  /// hang-up, those are the start of an interleaved block that was cut off.
  [[nodiscard]] std::uint64_t withheld_bytes() const;

  /// Begins a request. One that is still running is given up, along with its connection.
  void start();
  /// Sends the latest request again on a new connection, and treats the whole response as the body.
  /// That is the only way to read a response whose head libcurl refuses to parse.
  void repeat_unparsed(Deadline& deadline);

  /// Works on the request until it has ended or `is_enough` returns true.
  void run(Deadline& deadline, const std::function<bool()>& is_enough = {});
  /// Between requests, waits a tenth of a second at most. True if the server has sent more bytes
  /// or has hung up.
  [[nodiscard]] bool wait_for_input() const;

  [[nodiscard]] Response& response() { return response_; }
  /// What an RTSP server has sent between its answers. Each item is one whole block of RFC 2326,
  /// section 10.12, which begins with a dollar sign, a channel and a length.
  [[nodiscard]] std::deque<std::vector<std::uint8_t>>& interleaved() { return interleaved_; }

  /// Throws Error if the server has refused the request, or else as check_result() does.
  void check_response() const;
  /// Throws Error if libcurl has ended the request with a failure.
  void check_result() const;
  [[noreturn]] void fail(ErrorCode code, const std::string& cause) const;

private:
  template <auto Take>
  static std::size_t callback(char* bytes, std::size_t, std::size_t count, void* self) noexcept;
  static int trace(CURL*, curl_infotype kind, char* bytes, std::size_t count, void* self) noexcept;
  bool take_head_line(std::string_view line);
  bool take_body(std::string_view bytes);
  bool take_interleaved(std::string_view block);

  [[nodiscard]] curl_socket_t socket() const;
  void advance();
  void advance_unparsed();
  void check(CURLcode code) const;
  void check(CURLMcode code) const;

  std::string name_;
  bool has_login_;
  Response response_;
  std::deque<std::vector<std::uint8_t>> interleaved_;
  std::string latest_request_;
  bool is_unparsed_ = false;
  std::optional<ByteMeter> pinned_connection_;
  std::uint64_t handed_over_bytes_ = 0; ///< Since the connection was pinned.
  std::unique_ptr<CURLM, decltype(&::curl_multi_cleanup)> multi_{nullptr, curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&::curl_easy_cleanup)> easy_{nullptr, curl_easy_cleanup};
};

} // namespace mjpegcl::input
