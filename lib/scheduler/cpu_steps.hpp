// What a job may have left to do once its batch has run.
#pragma once

#include "scheduler/engine.hpp"

namespace mjpegcl::scheduler {

/// Does the job's next step, which is `libjpeg` or `copy`.
void finish_on_cpu(Job& job, Engine& engine, Workspace& workspace) noexcept;

} // namespace mjpegcl::scheduler
