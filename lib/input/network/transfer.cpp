#include "input/network/transfer.hpp"

#include "input/text.hpp"

#include <array>
#include <climits>

#include <poll.h>

namespace mjpegcl::input {
namespace {

/// How often a wait asks ReaderOptions::interrupted.
constexpr int poll_milliseconds = 100;
constexpr long receive_buffer_bytes = 64 << 10;
/// This stops a server from filling memory with header fields that never end.
constexpr std::size_t longest_head = 256 << 10;

} // namespace

std::string_view Response::field(std::string_view name) const {
  const auto found = fields.find(name);
  return found == fields.end() ? std::string_view{} : found->second;
}

ErrorCode Response::error() const {
  switch (status) {
  case 401:                                  // Unauthorized
  case 403: return ErrorCode::login_refused; // Forbidden
  case 404:                                  // Not Found
  case 410: return ErrorCode::not_found;     // Gone
  default: return ErrorCode::io;
  }
}

bool Response::is_hang_up() const {
  // This is how libcurl 7.81 says that an RTSP request got no answer.
  if (result == CURLE_RTSP_CSEQ_ERROR && head_bytes == 0) return true;
  return result == CURLE_GOT_NOTHING || result == CURLE_PARTIAL_FILE ||
         result == CURLE_RECV_ERROR || result == CURLE_SEND_ERROR;
}

/// Passes libcurl's bytes to the member function `Take`, which returns false to end the request.
template <auto Take>
std::size_t Transfer::callback(char* bytes, std::size_t, std::size_t count, void* self) noexcept {
  try {
    Transfer& transfer = *static_cast<Transfer*>(self);
    transfer.handed_over_bytes_ += count;
    return (transfer.*Take)({bytes, count}) ? count : 0;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

/// Records each request that libcurl sends, including those that it makes by itself to log in. Only
/// its debug trace shows them.
int Transfer::trace(CURL*, curl_infotype kind, char* bytes, std::size_t count,
                    void* self) noexcept {
  if (kind != CURLINFO_HEADER_OUT) return 0;
  Transfer& transfer = *static_cast<Transfer*>(self);
  transfer.response_ = {};
  if (transfer.latest_request_.ends_with("\r\n\r\n")) transfer.latest_request_.clear();
  try {
    transfer.latest_request_.append(bytes, count);
  } catch (const std::bad_alloc&) {
    transfer.response_.result = CURLE_OUT_OF_MEMORY;
  }
  return 0;
}

Transfer::Transfer(const Location& location)
    : name_{location.name()}, has_login_{location.login().has_value()} {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  check(started);
  multi_.reset(curl_multi_init());
  easy_.reset(curl_easy_init());
  if (!multi_ || !easy_) throw std::bad_alloc{};

  set(CURLOPT_URL, location.url().c_str());
  if (const auto login = location.login()) {
    set(CURLOPT_USERNAME, login->user.c_str());
    set(CURLOPT_PASSWORD, login->password.c_str());
  }
  set(CURLOPT_HTTPAUTH, CURLAUTH_BASIC | CURLAUTH_DIGEST);
  set(CURLOPT_USERAGENT, "mjpegcl");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_BUFFERSIZE, receive_buffer_bytes);
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(CURLOPT_HEADERFUNCTION, &callback<&Transfer::take_head_line>);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, &callback<&Transfer::take_body>);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_DEBUGFUNCTION, &trace);
  set(CURLOPT_DEBUGDATA, this);
  set(CURLOPT_VERBOSE, 1L);
  // These two are not checked: a libcurl that was built without RTSP refuses them, but still works
  // for http.
  curl_easy_setopt(easy_.get(), CURLOPT_INTERLEAVEFUNCTION, &callback<&Transfer::take_interleaved>);
  curl_easy_setopt(easy_.get(), CURLOPT_INTERLEAVEDATA, this);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has already loaded libcurl.
Transfer::~Transfer() {
  curl_multi_remove_handle(multi_.get(), easy_.get());
}

void Transfer::pin_connection() {
  const curl_opensocket_callback refuse = [](void*, curlsocktype, curl_sockaddr*) {
    return CURL_SOCKET_BAD;
  };
  set(CURLOPT_OPENSOCKETFUNCTION, refuse);
  // By default libcurl drops a connection that has gone unused for two minutes.
  set(CURLOPT_MAXAGE_CONN, long{INT_MAX});
  pinned_connection_.emplace(socket());
  handed_over_bytes_ = 0;
}

std::uint64_t Transfer::withheld_bytes() const {
  const std::uint64_t received = pinned_connection_ ? pinned_connection_->count() : 0;
  return received - std::min(received, handed_over_bytes_);
}

void Transfer::start() {
  check(curl_multi_remove_handle(multi_.get(), easy_.get()));
  response_ = {};
  check(curl_multi_add_handle(multi_.get(), easy_.get()));
}

void Transfer::repeat_unparsed(Deadline& deadline) {
  const std::string request = latest_request_;
  set(CURLOPT_CONNECT_ONLY, 1L);
  start();
  run(deadline);
  check_result();
  std::size_t sent = 0;
  check(curl_easy_send(easy_.get(), request.data(), request.size(), &sent));
  if (sent != request.size()) check(CURLE_SEND_ERROR);
  response_ = {};
  is_unparsed_ = true;
}

void Transfer::run(Deadline& deadline, const std::function<bool()>& is_enough) {
  deadline.resume();
  while (!response_.result) {
    if (is_unparsed_) {
      advance_unparsed();
    } else {
      advance();
    }
    deadline.check();
    if (response_.result || (is_enough && is_enough())) return;
    if (!is_unparsed_) check(curl_multi_poll(multi_.get(), nullptr, 0, poll_milliseconds, nullptr));
  }
}

bool Transfer::wait_for_input() const {
  pollfd input{.fd = socket(), .events = POLLIN, .revents = 0};
  return input.fd == CURL_SOCKET_BAD || poll(&input, 1, poll_milliseconds) > 0;
}

curl_socket_t Transfer::socket() const {
  curl_socket_t active = CURL_SOCKET_BAD;
  check(curl_easy_getinfo(easy_.get(), CURLINFO_ACTIVESOCKET, &active));
  return active;
}

void Transfer::advance() {
  int count = 0;
  check(curl_multi_perform(multi_.get(), &count));
  const CURLMsg* done = curl_multi_info_read(multi_.get(), &count);
  if (done == nullptr || response_.result) return;
  const bool is_forbidden = pinned_connection_ && done->data.result == CURLE_COULDNT_CONNECT;
  response_.result = is_forbidden ? CURLE_RECV_ERROR : done->data.result;
}

void Transfer::advance_unparsed() {
  std::array<char, CURL_MAX_WRITE_SIZE> buffer{};
  std::size_t count = 0;
  const auto receive = [&] {
    return curl_easy_recv(easy_.get(), buffer.data(), buffer.size(), &count);
  };
  // Try to receive before waiting, because the TLS layer may have buffered bytes that polling the
  // socket would not show.
  CURLcode code = receive();
  if (code == CURLE_AGAIN && wait_for_input()) code = receive();
  if (code == CURLE_AGAIN) return;
  if (code != CURLE_OK || count == 0) response_.result = code;
  take_body({buffer.data(), count});
}

bool Transfer::take_head_line(std::string_view line) {
  const bool was_interim = response_.has_whole_head && response_.status / 100 == 1;
  if (was_interim) response_ = {};
  if (response_.has_whole_head) return true; // These are the trailer fields of a chunked body.
  const bool is_status_line = response_.head_bytes == 0;
  response_.head_bytes += line.size();

  if (is_status_line) {
    take_until(line, ' ');
    response_.status = leading_number<int>(take_until(line, '\n')).value_or(0);
  } else if (line.starts_with('\r') || line.starts_with('\n')) {
    response_.has_whole_head = true;
  } else if (line.find(':') != line.npos && line.find('\0') == line.npos) {
    const std::string name = lowercase(take_until(line, ':'));
    response_.fields.try_emplace(name, take_until(line, '\n'));
    // A line that begins with white space continues a field.
  } else if (!line.starts_with(' ') && !line.starts_with('\t')) {
    // libcurl 7.81 lets such a line pass, and would take the first frame for more fields.
    response_.result = CURLE_WEIRD_SERVER_REPLY;
  }
  if (response_.head_bytes > longest_head) response_.result = CURLE_WEIRD_SERVER_REPLY;
  return !response_.result;
}

bool Transfer::take_body(std::string_view bytes) {
  response_.body.insert(response_.body.end(), bytes.begin(), bytes.end());
  return true;
}

bool Transfer::take_interleaved(std::string_view block) {
  interleaved_.emplace_back(block.begin(), block.end());
  return true;
}

void Transfer::check_response() const {
  if (response_.status < 300) return check_result();
  const ErrorCode code = response_.error();
  std::string meaning = "the server refuses the request";
  if (code == ErrorCode::not_found) meaning = "the server has nothing at this address";
  if (code == ErrorCode::login_refused)
    meaning = has_login_ ? "the server refuses the login" : "the server wants a login";
  fail(code, meaning + " (status " + std::to_string(response_.status) + ")");
}

void Transfer::check_result() const {
  if (response_.is_hang_up())
    fail(ErrorCode::hung_up, "the server hung up before its answer was complete");
  check(response_.result.value_or(CURLE_OK));
}

// Errors use only libcurl's fixed messages, because its detailed ones quote parts of the address.
void Transfer::check(CURLcode code) const {
  if (code == CURLE_OK) return;
  fail(code == CURLE_OPERATION_TIMEDOUT ? ErrorCode::timed_out : ErrorCode::io,
       curl_easy_strerror(code));
}

void Transfer::check(CURLMcode code) const {
  if (code != CURLM_OK) fail(ErrorCode::io, curl_multi_strerror(code));
}

void Transfer::fail(ErrorCode code, const std::string& cause) const {
  throw Error{code, name_ + ": " + cause};
}

} // namespace mjpegcl::input
