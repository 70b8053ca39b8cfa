#include "backends/sycl/markers.hpp"

#include <algorithm>

namespace ferry::detail::sycl_backend {
namespace {

constexpr std::size_t flags_per_page = 256;
/// A device may write back a whole cache line.
constexpr std::size_t flag_spacing = 64;

bool is_raised(const unsigned char* flag) { return __atomic_load_n(flag, __ATOMIC_ACQUIRE) != 0; }

}  // namespace

bool marker::has_ended() {
  const bool is_over =
      event.get_info<::sycl::info::event::command_execution_status>() == ::sycl::info::event_command_status::complete &&
      is_raised(flag.get());
  // SYCL calls failed work complete, and reports a failure only when it is asked to.
  queue.throw_asynchronous();
  return is_over;
}

marker marker_source::add(::sycl::queue& to, const std::vector<::sycl::event>& after) {
  unsigned char* const flag = take_flag();
  const auto drop = [this, flag](const unsigned char* /*same*/) {
    const std::scoped_lock lock{mutex_};
    dropped_.push_back(flag);
  };
  return {to, to.memset(flag, 1, 1, after), {flag, drop}};
}

unsigned char* marker_source::take_flag() {
  const std::scoped_lock lock{mutex_};
  auto found = std::ranges::find_if(dropped_, is_raised);
  if (found == dropped_.end()) {
    auto* const page =
        ::sycl::aligned_alloc_host<unsigned char>(flag_spacing, flags_per_page * flag_spacing, target_.context());
    if (page == nullptr) fail<out_of_memory>("cannot allocate pinned memory for the events of {}", target_.name);
    std::fill_n(page, flags_per_page * flag_spacing, 1);
    for (std::size_t i = 0; i < flags_per_page; ++i) dropped_.push_front(page + i * flag_spacing);
    found = dropped_.begin();
  }
  unsigned char* const flag = *found;
  dropped_.erase(found);
  *flag = 0;
  return flag;
}

}  // namespace ferry::detail::sycl_backend
