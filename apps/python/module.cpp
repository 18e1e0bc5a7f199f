// The module itself, and its errors.
#include "binding.hpp"

namespace mjpegcl::python {
namespace {

/// Returns the built-in exception that matches `code`, or `ours` if there is none.
PyObject* exception_for(ErrorCode code, PyObject* ours) {
  switch (code) {
  case ErrorCode::invalid_argument: return PyExc_ValueError;
  case ErrorCode::out_of_memory: return PyExc_MemoryError;
  case ErrorCode::io: return PyExc_OSError;
  case ErrorCode::login_refused: return PyExc_PermissionError;
  case ErrorCode::not_found: return PyExc_FileNotFoundError;
  case ErrorCode::timed_out: return PyExc_TimeoutError;
  case ErrorCode::hung_up: return PyExc_ConnectionError;
  default: return ours;
  }
}

void translate(const std::exception_ptr& thrown, void* ours) try {
  std::rethrow_exception(thrown);
} catch (const Error& error) {
  PyErr_SetObject(exception_for(error.code(), static_cast<PyObject*>(ours)),
                  to_text(error.what()).ptr());
}

} // namespace

nb::str to_text(std::string_view text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeFSDefaultAndSize(text.data(), static_cast<Py_ssize_t>(text.size())));
}

std::string to_path(nb::handle path) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), &encoded) == 0) throw nb::python_error{};
  const auto bytes = nb::steal<nb::bytes>(encoded);
  return {bytes.c_str(), bytes.size()};
}

} // namespace mjpegcl::python

NB_MODULE(_core, module) {
  using namespace mjpegcl::python;
  nb::set_leak_warnings(false); // An app may keep arrays, and daemon threads, until the very end.
  module.attr("version") = mjpegcl::version();

  PyObject* error = PyErr_NewExceptionWithDoc(
      "mjpegcl.Error", "An input cannot be decoded, or a device is missing or has failed.",
      PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle{error};
  nb::register_exception_translator(translate, error);

  bind_options(module);
  bind_arrays(module);
  bind_sources(module);
  bind_decoding(module);
  bind_cameras(module);
}
