// What the handles of the C API point to, and views between its form and Ferry's.
#pragma once

#include <atomic>
#include <vector>

#include <ferry/flow/flow.hpp>

#include "c/boundary.hpp"

struct ferry_device_s {
  ferry::device device;
};

struct ferry_flow_s {
  ferry::flow flow;
  std::atomic<ferry::index_t> tile = 0;
};

struct ferry_data_s {
  ferry::detail::data_slice slice;
  std::size_t element_size;
  ferry_number number;
  int rank;
};

namespace ferry::c {

ferry_device handle_of(const device& of);
inline const device& device_of(ferry_device handle) { return required(handle, "the device").device; }
std::vector<device> devices_of(const ferry_device* handles, std::size_t count);

inline ferry_queue handle_of(queue& of) { return reinterpret_cast<ferry_queue>(&of); }
inline queue& queue_of(ferry_queue handle) { return required(reinterpret_cast<queue*>(handle), "the queue"); }

inline flow& flow_of(ferry_flow handle) { return required(handle, "the flow").flow; }

/// Throws unless the view's type and rank make sense. The result points into it.
detail::erased_view erase(const ferry_view* given, const char* what);
/// Throws unless the elements of both are alike.
void require_same_type(const ferry_view& one, std::size_t element_size, ferry_number number);

/// The least alignment that any type of its elements' size and kind has.
std::size_t alignment_of(const ferry_view& of);

}  // namespace ferry::c
