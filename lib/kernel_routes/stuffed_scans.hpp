// Scans that go to the device as they lie in their packets, and are unstuffed there. The host then
// touches none of their bytes.
#pragma once

#include "kernel_routes/batch_layout.hpp"
#include "memory/packet_buffers.hpp"

namespace mjpegcl::kernel_routes {

/// Gives the slot's scan room in scratch, if it lies in one of `buffers` and is worth sending from
/// there. Otherwise it leaves Slot::stuffed unset.
void allot_stuffed_scan(Slot& slot, Extents& extents, const Slot* previous,
                        const memory::PacketBuffers& buffers);

/// Uploads the scans that have such room. Neighbours in one buffer share a transfer.
void upload_stuffed_scans(opencl::Queue& queue, std::span<const Slot> slots,
                          const cl::Buffer& scratch);

} // namespace mjpegcl::kernel_routes
