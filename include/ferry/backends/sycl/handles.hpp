// What the SYCL back end's native handles point to. Unlike sycl.hpp, this declares no second namespace named sycl.
#pragma once

#include <sycl/sycl.hpp>

#include <ferry/backends/native.hpp>

namespace ferry::detail {

/// SYCL's memory belongs to a context, so to Ferry one device in two contexts is two devices.
struct sycl_target {
  ::sycl::device device;
  ::sycl::context context;
};

inline ::sycl::queue& sycl_queue_of(const queue& of) {
  return *static_cast<::sycl::queue*>(native_queue(backend::sycl, of));
}

}  // namespace ferry::detail
