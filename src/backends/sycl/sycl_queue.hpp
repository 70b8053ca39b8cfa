#pragma once

#include <memory>

#include "backends/sycl/markers.hpp"
#include "device/driver.hpp"

namespace ferry::detail::sycl_backend {

std::unique_ptr<queue_driver> make_queue(target& on, marker_source& markers, ::sycl::queue queue);
/// Without a marker it has happened, until it is recorded.
std::unique_ptr<event_driver> make_event(target& on, std::optional<marker> at);

}  // namespace ferry::detail::sycl_backend
