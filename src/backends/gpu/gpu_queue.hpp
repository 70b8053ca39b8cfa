#pragma once

#include "backends/gpu/api.hpp"

#include <memory>

#include "device/driver.hpp"

namespace ferry::detail::gpu {

std::unique_ptr<queue_driver> make_stream(int ordinal, queue_priority priority);
std::unique_ptr<queue_driver> make_stream_to_capture(int ordinal);
std::unique_ptr<event_driver> make_event(int ordinal, event_timing timing);

/// For the program's own, which it keeps owning.
std::unique_ptr<queue_driver> wrap_stream(int ordinal, cudaStream_t stream);
std::unique_ptr<event_driver> wrap_event(int ordinal, cudaEvent_t event);

void wait_for_default_streams(int ordinal);

}  // namespace ferry::detail::gpu
