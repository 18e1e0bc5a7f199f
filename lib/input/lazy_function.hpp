// Calls into a shared library that is loaded by the first such call.
//
// Debian's libavformat and libcurl depend on about 140 other libraries. Loading those takes three
// times as long as decoding a 1080p frame, and a program that reads JPEG files needs none of them.
#pragma once

#include <mjpegcl/error.hpp>

#include <atomic>

#include <dlfcn.h>

namespace mjpegcl::input {

inline bool can_load(const char* library) {
  return dlopen(library, RTLD_LAZY) != nullptr;
}

/// Throws Error unless the library can be loaded. `input` is the name of the input that needs it.
inline void require_library(const char* library, const std::string& input) {
  if (can_load(library)) return;
  throw Error{ErrorCode::unsupported,
              input + ": it needs " + library + ", which cannot be loaded (" + dlerror() + ")"};
}

/// Is called like a `Function`. The first call throws Error if the function cannot be found.
template <typename Function>
class LazyFunction {
public:
  constexpr LazyFunction(Function* /*only_its_type*/, const char* library, const char* name)
      : library_{library}, name_{name} {}

  operator Function*() {
    if (address_ == nullptr) address_ = find(); // Threads that race here find the same address.
    return address_;
  }

private:
  [[nodiscard]] Function* find() const {
    void* library = dlopen(library_, RTLD_LAZY);
    void* address = library != nullptr ? dlsym(library, name_) : nullptr;
    if (address != nullptr) return reinterpret_cast<Function*>(address);
    throw Error{ErrorCode::unsupported, dlerror()};
  }

  const char* library_;
  const char* name_;
  std::atomic<Function*> address_ = nullptr;
};

} // namespace mjpegcl::input

/// Declares a LazyFunction with the name and the type of a library's function. Within the namespace
/// it hides that function, so calls are written as usual.
#define MJPEGCL_LAZY_FUNCTION(library, name)                                                       \
  inline constinit auto name = LazyFunction(decltype(&::name){}, library, #name)
