#include "input/network/location.hpp"

#include "input/network/libcurl.hpp"
#include "input/text.hpp"

namespace mjpegcl::input {
namespace {

constexpr int most_redirects = 5;

/// libcurl's URL parser.
class Url {
public:
  Url() {
    if (!handle_) throw std::bad_alloc{};
  }

  /// A relative `reference` is resolved against the present URL. False if it is malformed.
  bool set(const std::string& reference) {
    const unsigned flags = CURLU_NON_SUPPORT_SCHEME;
    return curl_url_set(handle_.get(), CURLUPART_URL, reference.c_str(), flags) == CURLUE_OK;
  }

  /// Empty if the URL has no such part.
  [[nodiscard]] std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    curl_url_get(handle_.get(), part, &text, flags);
    const std::unique_ptr<char, decltype(&::curl_free)> owner{text, curl_free};
    return text != nullptr ? text : "";
  }

  /// Removes the user and the password, and returns the URL that is left.
  std::string without_login() {
    for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD})
      curl_url_set(handle_.get(), part, nullptr, 0);
    return get(CURLUPART_URL);
  }

  [[nodiscard]] UrlOrigin origin() const {
    return {.scheme = get(CURLUPART_SCHEME),
            .host = lowercase(get(CURLUPART_HOST)),
            .port = get(CURLUPART_PORT, CURLU_DEFAULT_PORT)};
  }

private:
  std::unique_ptr<CURLU, decltype(&::curl_url_cleanup)> handle_{curl_url(), curl_url_cleanup};
};

/// Escapes each @ inside the login, since people leave it unescaped in passwords. Only the last @
/// before the host ends the login.
std::string escape_login(std::string address) {
  const std::size_t host_end = address.find_first_of("/?#", address.find("//") + 2);
  std::size_t at = address.rfind('@', host_end);
  while (at != address.npos && (at = address.rfind('@', at - 1)) != address.npos)
    address.replace(at, 1, "%40");
  return address;
}

/// Whether `to` is the same server with TLS: on the same port, or moved from http's default port to
/// https's.
bool is_https_upgrade(const UrlOrigin& from, const UrlOrigin& to) {
  return from.scheme == "http" && to.scheme == "https" && from.host == to.host &&
         (from.port == to.port || (from.port == "80" && to.port == "443"));
}

} // namespace

Location::Location(const std::string& address) : name_{display_name(address)} {
  require_library(libcurl, name_);
  Url url;
  if (!url.set(escape_blanks(escape_login(address))))
    throw Error{ErrorCode::io, name_ + ": the address is malformed"};
  Login login{url.get(CURLUPART_USER, CURLU_URLDECODE),
              url.get(CURLUPART_PASSWORD, CURLU_URLDECODE)};
  if (!login.user.empty() || !login.password.empty()) login_ = std::move(login);
  url_ = url.without_login();
  origin_ = given_origin_ = url.origin();
}

void Location::follow(std::string_view target) {
  Url url;
  if (target.empty() || !url.set(url_) || !url.set(escape_blanks(target)))
    throw Error{ErrorCode::io, name_ + ": the server redirects, but to no valid address"};
  const std::string next_url = url.without_login();
  const UrlOrigin next = url.origin();

  const bool keeps_protocol =
      next.scheme == origin_.scheme || (origin_.scheme == "http" && next.scheme == "https");
  if (next.host != origin_.host || !keeps_protocol) {
    throw Error{ErrorCode::unsupported,
                name_ + ": the server redirects to " + printable(display_name(next_url)) +
                    ", and a redirect to another " + (keeps_protocol ? "host" : "protocol") +
                    " is not followed; name that address if you trust it"};
  }
  if (++redirects_ > most_redirects) {
    throw Error{ErrorCode::io, name_ + ": the server redirects more than " +
                                   std::to_string(most_redirects) + " times"};
  }
  url_ = next_url;
  origin_ = next;
}

std::optional<Login> Location::login() const {
  if (origin_ == given_origin_ || is_https_upgrade(given_origin_, origin_)) return login_;
  return {};
}

std::string escape_blanks(std::string_view url) {
  constexpr std::string_view hex_digits = "0123456789ABCDEF";
  std::string escaped;
  for (const char letter : url) {
    const auto code = static_cast<unsigned char>(letter);
    if (code > ' ') {
      escaped += letter;
    } else {
      escaped += {'%', hex_digits[code / 16], hex_digits[code % 16]};
    }
  }
  return escaped;
}

} // namespace mjpegcl::input
