// DPC++ calls a command complete for as long as it waits behind a host task. So the command that stands for an event
// raises a flag in pinned memory, and has ended only if both say so.
#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "backends/sycl/target.hpp"

namespace ferry::detail::sycl_backend {

struct marker {
  /// Also hands the queue's failures to its handler.
  [[nodiscard]] bool has_ended();

  ::sycl::queue queue;
  ::sycl::event event;
  std::shared_ptr<const unsigned char> flag;
};

/// The markers of one device. Any thread may use it, and it is never destroyed.
class marker_source {
 public:
  explicit marker_source(target& on) : target_(on) {}

  /// Enqueues one, which also waits for the given events.
  marker add(::sycl::queue& to, const std::vector<::sycl::event>& after = {});

 private:
  unsigned char* take_flag();

  target& target_;
  std::mutex mutex_;
  std::deque<unsigned char*> dropped_;  ///< oldest first; each is free once it has been raised
};

}  // namespace ferry::detail::sycl_backend
