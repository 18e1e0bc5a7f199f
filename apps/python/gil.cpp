#include "gil.hpp"

#include <utility>

namespace mjpegcl::python {
namespace {

thread_local WithoutGil* innermost = nullptr;

} // namespace

WithoutGil::WithoutGil() : outer_{std::exchange(innermost, this)}, thread_{PyEval_SaveThread()} {}

WithoutGil::~WithoutGil() {
  take_gil();
  innermost = outer_;
}

void WithoutGil::poll_this_thread() {
  if (innermost != nullptr) innermost->poll()();
}

loader::Poll WithoutGil::poll() {
  return [this] {
    // Taking the GIL can cost milliseconds if another thread has it.
    if (Clock::now() - last_poll_ < loader::poll_interval) return;
    take_gil();
    const std::exception_ptr raised =
        PyErr_CheckSignals() != 0 ? std::make_exception_ptr(nb::python_error{}) : nullptr;
    thread_ = PyEval_SaveThread();
    last_poll_ = Clock::now();
    if (raised) std::rethrow_exception(raised);
  };
}

void WithoutGil::take_gil() noexcept {
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // The interpreter is exiting. Before Python 3.14, it ends a daemon thread by unwinding its
    // stack, which would abort the process here. So the thread sleeps until the process ends, as it
    // does in later versions.
    while (true) pause();
  }
}

} // namespace mjpegcl::python
