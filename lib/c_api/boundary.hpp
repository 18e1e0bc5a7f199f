// What every C function does on its way in and out: check arguments, and turn exceptions to codes.
#pragma once

#include <mjpegcl/error.hpp>
#include <mjpegcl/mjpegcl.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace mjpegcl::c_api {

/// Notes the message of the exception in flight for mjpegcl_last_error(), and returns its code.
/// Exported for the input library, which shares that message.
MJPEGCL_API mjpegcl_result report_exception() noexcept;

constexpr mjpegcl_result result_of(ErrorCode code) {
  return -static_cast<mjpegcl_result>(code);
}

/// Runs the body of a C function. One that returns nothing has succeeded.
template <typename Body>
mjpegcl_result guarded(Body body) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return MJPEGCL_OK;
    } else {
      return body();
    }
  } catch (...) {
    return report_exception();
  }
}

[[noreturn]] inline void refuse_for_lack_of_device() {
  throw Error{ErrorCode::no_device, "the decoder uses no OpenCL device"};
}

[[noreturn]] inline void refuse(const std::string& message) {
  throw Error{ErrorCode::invalid_argument, message};
}

template <typename Type>
Type& required(Type* pointer, const char* name) {
  if (pointer == nullptr) refuse(std::string{name} + " is NULL");
  return *pointer;
}

template <typename Type>
std::span<Type> required_array(Type* first, std::size_t count, const char* name) {
  return {count == 0 ? first : &required(first, name), count};
}

/// Where a handle is to be handed out. It is null unless the call gets as far as to set it.
template <typename Type>
Type*& cleared(Type** pointer, const char* name) {
  return required(pointer, name) = nullptr;
}

/// The size of a struct in the first release. When one grows, state its old size here.
template <typename Struct>
inline constexpr std::size_t first_size = sizeof(Struct);
template <>
inline constexpr std::size_t first_size<mjpegcl_packet> = offsetof(mjpegcl_packet, lost_frames);
template <>
inline constexpr std::size_t first_size<mjpegcl_device_info> = offsetof(mjpegcl_device_info, uuid);
template <>
inline constexpr std::size_t first_size<mjpegcl_options> = offsetof(mjpegcl_options, width);
template <>
inline constexpr std::size_t first_size<mjpegcl_frame_info> = offsetof(mjpegcl_frame_info,
                                                                       orientation);

template <typename Struct>
std::size_t stated_size(const Struct* given, const char* name) {
  constexpr std::size_t implausible = std::size_t{1} << 16;
  const std::size_t size = required(given, name).struct_size;
  if (size < first_size<Struct> || size >= implausible) {
    refuse(std::string{name} + "->struct_size is not the size of the struct");
  }
  return size;
}

/// The caller's struct, from an older or a newer header, as this version has it.
template <typename Struct>
Struct read_sized(const Struct* given, const char* name) {
  const std::span bytes{reinterpret_cast<const char*>(given), stated_size(given, name)};
  const std::size_t known = std::min(bytes.size(), sizeof(Struct));
  if (std::ranges::any_of(bytes.subspan(known), [](char byte) { return byte != 0; })) {
    throw Error{ErrorCode::unsupported,
                std::string{name} + " sets a member that this version of the library lacks"};
  }
  Struct copy{};
  std::memcpy(&copy, given, known);
  return copy;
}

/// An array of the caller's structs, each converted. Its stride is the size that the caller's
/// header gave the struct.
template <typename Struct, typename Convert>
auto read_sized_array(const Struct* first, std::size_t count, const char* name, Convert convert) {
  std::vector<decltype(convert(*first))> converted;
  converted.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t offset = index * stated_size(first, name);
    const char* element = reinterpret_cast<const char*>(first) + offset;
    converted.push_back(convert(read_sized(reinterpret_cast<const Struct*>(element), name)));
  }
  return converted;
}

/// Fills the caller's struct. Members that this version lacks become zero.
template <typename Struct>
void write_sized(Struct value, Struct* target, const char* name) {
  value.struct_size = stated_size(target, name);
  std::memset(target, 0, value.struct_size);
  std::memcpy(target, &value, std::min(value.struct_size, sizeof(Struct)));
}

/// Cuts `text` short if it must.
inline void copy_text(std::string_view text, std::span<char> target) {
  target[text.copy(target.data(), target.size() - 1)] = '\0';
}

} // namespace mjpegcl::c_api
