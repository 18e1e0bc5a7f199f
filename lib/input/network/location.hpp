// Where requests go, which redirects are followed, and who gets to see the login.
#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl::input {

struct Login {
  std::string user;
  std::string password;
};

/// RFC 6454, section 4.
struct UrlOrigin {
  std::string scheme;
  std::string host;
  std::string port;

  bool operator==(const UrlOrigin&) const = default;
};

/// The address that the user gave, or the one that redirects have led to from there.
class Location {
public:
  /// Throws Error if `address` is no URL.
  explicit Location(const std::string& address);

  /// Moves to `target`, the Location field of a redirect. Throws Error if that is on another host,
  /// changes the protocol other than from http to https, or is one redirect too many.
  void follow(std::string_view target);

  /// The URL, without its login.
  [[nodiscard]] const std::string& url() const { return url_; }
  /// Returns the login only at the origin that it was given for, and at that origin's https
  /// upgrade.
  [[nodiscard]] std::optional<Login> login() const;
  /// The address that the user gave, as messages show it.
  [[nodiscard]] const std::string& name() const { return name_; }

private:
  std::string name_;
  std::string url_;
  UrlOrigin origin_;
  UrlOrigin given_origin_;
  std::optional<Login> login_;
  int redirects_ = 0;
};

/// Escapes the spaces and control characters that a request line cannot hold.
std::string escape_blanks(std::string_view url);

} // namespace mjpegcl::input
