// The CUDA objects behind Ferry's, and Ferry's around the program's own. This header needs no CUDA toolkit.
#pragma once

#include <ferry/backends/native.hpp>

struct CUctx_st;     // NOLINT(readability-identifier-naming): CUcontext points to one
struct CUstream_st;  // NOLINT(readability-identifier-naming): cudaStream_t points to one
struct CUevent_st;   // NOLINT(readability-identifier-naming): cudaEvent_t points to one

namespace ferry::cuda {

/// Ferry keeps owning what these return. Each throws if its argument belongs to another back end.
inline int ordinal(const device& of) { return detail::native_ordinal(backend::cuda, of); }
/// The device's primary context, which this creates if need be.
inline CUctx_st* context(const device& of) { return static_cast<CUctx_st*>(detail::native_context(backend::cuda, of)); }
inline CUstream_st* stream(const queue& of) {
  return static_cast<CUstream_st*>(detail::native_queue(backend::cuda, of));
}
inline CUevent_st* event(const ferry::event& of) {
  return static_cast<CUevent_st*>(detail::native_event(backend::cuda, of));
}

/// The device with CUDA's ordinal, whether or not FERRY_DEVICES selects it.
inline device device_of(int ordinal) { return detail::vendor_device(backend::cuda, ordinal); }

/// The program keeps owning the stream, which must outlive the queue. Destroying the queue does not wait, unless it has
/// a library's handle, has called the host, or has run a reduction or a scan.
inline queue wrap(const device& on, CUstream_st* stream) { return detail::wrap_queue(backend::cuda, on, stream); }
/// The program keeps owning the event, which must outlive every copy of the result.
inline ferry::event wrap_event(const device& on, CUevent_st* event) {
  return detail::wrap_event(backend::cuda, on, event);
}

}  // namespace ferry::cuda
