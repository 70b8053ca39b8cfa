// The HIP objects behind Ferry's, and Ferry's around the program's own. Each function is as its namesake in cuda.hpp.
#pragma once

#include <hip/hip_runtime_api.h>

#include <ferry/backends/native.hpp>

namespace ferry::hip {

inline int ordinal(const device& of) { return detail::native_ordinal(backend::hip, of); }
inline hipStream_t stream(const queue& of) { return static_cast<hipStream_t>(detail::native_queue(backend::hip, of)); }
inline hipEvent_t event(const ferry::event& of) {
  return static_cast<hipEvent_t>(detail::native_event(backend::hip, of));
}

inline device device_of(int ordinal) { return detail::vendor_device(backend::hip, ordinal); }

inline queue wrap(const device& on, hipStream_t stream) { return detail::wrap_queue(backend::hip, on, stream); }
inline ferry::event wrap_event(const device& on, hipEvent_t event) {
  return detail::wrap_event(backend::hip, on, event);
}

}  // namespace ferry::hip
