// What the parts of the module mjpegcl._core share. The package's Python code checks the arguments
// and names things; mjpegcl/_core.pyi lists what it can call.
#pragma once

#include "loader/loader.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

namespace mjpegcl::python {

namespace nb = nanobind;
using namespace nb::literals;

/// Holds an object that has threads. A child of fork() does not inherit the threads, so in the
/// child the object cannot be used, and is never destroyed.
template <typename Object>
class ProcessLocal {
public:
  explicit ProcessLocal(std::shared_ptr<Object> object) : object_{std::move(object)} {}
  ProcessLocal(const ProcessLocal&) = delete;
  ProcessLocal& operator=(const ProcessLocal&) = delete;
  ~ProcessLocal() {
    if (is_inherited())
      std::ignore = new (std::nothrow) std::shared_ptr<Object>{std::move(object_)};
  }

  [[nodiscard]] bool is_inherited() const { return process_ != getpid(); }
  [[nodiscard]] const std::shared_ptr<Object>& get() const {
    if (!is_inherited()) return object_;
    throw Error{ErrorCode::invalid_argument,
                "this was made before a fork(); a child process must make its own"};
  }

private:
  std::shared_ptr<Object> object_;
  pid_t process_ = getpid();
};

using ClipHandle = ProcessLocal<const Clip>;
using DecoderHandle = ProcessLocal<loader::SharedDecoder>;
using VideoHandle = ProcessLocal<loader::VideoSource>;

/// A collection, with the Python objects whose bytes it points to. Those objects are only ever
/// released by a thread that holds the GIL, so the decoder's threads never need the GIL.
struct CollectionHandle {
  CollectionHandle() = default;
  CollectionHandle(CollectionHandle&&) = default;

  loader::Collection collection;
  std::vector<nb::object> kept;
};

/// Returns the enumerator that has this name. If there is none, throws an Error that lists the
/// valid names.
template <typename Enum>
Enum from_name(std::string_view wanted, const char* option) {
  std::string names;
  for (int value = 0; name(static_cast<Enum>(value)) != "unknown"; ++value) {
    if (name(static_cast<Enum>(value)) == wanted) return static_cast<Enum>(value);
    names.append(names.empty() ? "" : ", ").append(name(static_cast<Enum>(value)));
  }
  throw Error{ErrorCode::invalid_argument,
              std::string{option} + " must be one of " + names + ", not " + std::string{wanted}};
}

template <typename Enum>
std::optional<Enum> from_name_if_any(const std::optional<std::string>& wanted, const char* option) {
  return wanted ? std::optional{from_name<Enum>(*wanted, option)} : std::nullopt;
}

/// Converts text that may hold a file name, which need not be UTF-8.
nb::str to_text(std::string_view text);

/// Converts a str, bytes or os.PathLike.
std::string to_path(nb::handle path);

void bind_arrays(nb::module_& module);
void bind_cameras(nb::module_& module);
void bind_decoding(nb::module_& module);
void bind_options(nb::module_& module);
void bind_sources(nb::module_& module);

} // namespace mjpegcl::python
