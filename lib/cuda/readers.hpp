// Tells when the app's CUDA work has finished with some memory.
#pragma once

#include "cuda/driver.hpp"

#include <mutex>
#include <vector>

namespace mjpegcl::cuda {

/// It waits for whole contexts, not for streams. An app often reads a frame on more streams than it
/// names, and some array protocols name none.
class Readers {
public:
  Readers() = default;
  Readers(const Readers&) = delete;
  Readers& operator=(const Readers&) = delete;
  ~Readers() { wait(); }

  /// Tells that work in this context may read the memory. Any thread may call it.
  void add(Context context);

  // The rest is for one thread at a time, once the app has let go of the memory.

  /// Whether work has yet to run that was queued by the time of the first call. On a driver before
  /// CUDA 12.5, that call waits for the work.
  bool are_busy() noexcept;
  void wait() noexcept;

private:
  struct Reader {
    Context context = nullptr;
    Event mark = nullptr;
  };

  static bool try_to_mark(Reader& reader) noexcept;
  static bool is_done(Reader& reader, bool waits) noexcept;

  std::mutex mutex_;
  std::vector<Reader> readers_;
};

} // namespace mjpegcl::cuda
