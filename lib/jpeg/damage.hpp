#pragma once

#include <string_view>

namespace mjpegcl::jpeg {

/// What can be wrong with a scan.
enum class Damage { none, ends_early, bad_code, bad_restart, spare_bytes };

constexpr std::string_view describe(Damage damage) {
  switch (damage) {
  case Damage::none: break;
  case Damage::ends_early: return "the scan ends early";
  case Damage::bad_code: return "the scan has a bad code";
  case Damage::bad_restart: return "a restart marker is missing or out of turn";
  case Damage::spare_bytes: return "the scan has more bytes than its blocks use";
  }
  return {};
}

} // namespace mjpegcl::jpeg
