// SYCL's accessors as buffers. Unified shared memory needs no adapter: a std::span or a ferry::view of it is a buffer.
#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <ferry/backends/sycl.hpp>
#include <ferry/core/error.hpp>
#include <ferry/device/memory.hpp>
#include <ferry/mpi/views/adaptor.hpp>

namespace ferry {
namespace mpi::detail {

/// The part of a buffer that an accessor names, in elements, with the slowest of three axes first.
struct accessed_part {
  template <class Accessor>
  explicit accessed_part(const Accessor& of) {
    const auto own = of.get_range();
    // SYCL has no way to ask an accessor for its buffer's range.
#if defined(__SYCL_DEVICE_ONLY__)
    const ::sycl::range<3> all;
#else
    const ::sycl::range<3> all = static_cast<const ::sycl::detail::AccessorBaseHost&>(of).getMemoryRange();
#endif
    for (int d = 0, axis = 3 - own.dimensions; axis < 3; ++d, ++axis) {
      first[axis] = static_cast<index_t>(of.get_offset()[d]);
      extents[axis] = static_cast<index_t>(own[d]);
      whole[axis] = static_cast<index_t>(all[d]);
    }
  }

  /// `buffer` is the first element of the whole.
  template <class T>
  [[nodiscard]] view<T, 3> in(T* buffer) const {
    const auto along = [this](int axis) { return range{first[axis], first[axis] + extents[axis]}; };
    return view<T, 3>{buffer, whole}.slice(along(0), along(1), along(2));
  }

  indices<3> first{0, 0, 0}, extents{1, 1, 1}, whole{1, 1, 1};
};

/// Copies between a part of an OpenCL buffer and memory without gaps, and blocks.
inline void copy_part(const ::sycl::interop_handle& handle, cl_mem buffer, const accessed_part& part,
                      std::size_t element_size, void* packed, role towards) {
  const auto fastest_first = [&](const indices<3>& of) {
    const auto size = [&](int axis) { return static_cast<std::size_t>(of[axis]); };
    return std::array{size(2) * element_size, size(1), size(0)};
  };
  const std::array first = fastest_first(part.first), extents = fastest_first(part.extents),
                   whole = fastest_first(part.whole);
  std::size_t bytes = 0;
  clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof(bytes), &bytes, nullptr);
  if (bytes != whole[0] * whole[1] * whole[2])
    throw ferry::error{
        "views::sycl cannot take an accessor of a sub-buffer; use a ranged accessor of the whole buffer"};

  // A blocking write may return before the buffer has changed.
  const auto copy = [&](auto enqueue) {
    constexpr std::array<std::size_t, 3> origin{};
    cl_event copied = nullptr;
    cl_int status =
        enqueue(handle.get_native_queue<::sycl::backend::opencl>(), buffer, CL_FALSE, first.data(), origin.data(),
                extents.data(), whole[0], whole[0] * whole[1], 0, 0, packed, 0, nullptr, &copied);
    if (status != CL_SUCCESS) return status;
    status = clWaitForEvents(1, &copied);
    clReleaseEvent(copied);
    return status;
  };
  if (const cl_int status = towards == role::send ? copy(clEnqueueReadBufferRect) : copy(clEnqueueWriteBufferRect);
      status != CL_SUCCESS)
    throw ferry::error{"views::sycl could not copy an accessor's elements: OpenCL's status is " +
                       std::to_string(status)};
}

/// What both kinds of accessor are to an operation. It holds a copy of the accessor.
template <class Accessor>
class accessor_buffer : public self_describing {
 public:
  using element = typename Accessor::value_type;
  static constexpr bool owns = false;

  explicit accessor_buffer(Accessor accessor) : accessor_(std::move(accessor)) {}

  void resize(index_t /*elements*/) const {}
  [[nodiscard]] const Accessor& contents() const { return accessor_; }

 private:
  Accessor accessor_;
};

template <class Accessor>
class on_the_host : public accessor_buffer<Accessor> {
  using element_type = typename Accessor::value_type;

 public:
  using accessor_buffer<Accessor>::accessor_buffer;
  static constexpr facts known{.is_buffer = transferable<element_type>, .can_receive = !std::is_const_v<element_type>};

  void describe(operand& to) const {
    const view<element_type, 3> elements =
        accessed_part{this->contents()}.in<element_type>(this->contents().get_pointer());
    detail::describe(elements, to);
  }
  void finish(const block_layout& /*received*/) const {}
};

template <class Accessor>
class in_a_host_task : public accessor_buffer<Accessor> {
  using element_type = typename Accessor::value_type;
  static constexpr bool is_writable = !std::is_const_v<element_type>;

 public:
  static constexpr facts known{
      .is_buffer = transferable<element_type>, .can_receive = is_writable, .finishes = is_writable};

  in_a_host_task(Accessor accessor, ::sycl::interop_handle handle)
      : accessor_buffer<Accessor>(std::move(accessor)), handle_(std::move(handle)) {}

  void describe(operand& to) const {
    const accessed_part part{this->contents()};
    const bool is_staged = handle_.get_backend() == ::sycl::backend::opencl;
    writes_back_ |= is_staged && to.used_as == role::receive;
    if (is_staged) reconcile();
    const view<element_type, 3> elements =
        is_staged ? view<element_type, 3>{staged_.data(), part.extents} : part.in(native_pointer());
    detail::describe(elements, to);
  }
  void finish(const block_layout& /*received*/) const {
    if (writes_back_) reconcile();
  }

 private:
  /// Other operations may be receiving into other elements, here or in the buffer. So each side gets only the bytes
  /// that the other has changed.
  void reconcile() const {
    staged_.resize(this->contents().size());
    const std::span staged = std::as_writable_bytes(std::span{staged_});
    std::vector<std::byte> in_buffer(staged.size());
    copy(in_buffer, role::send);
    bool has_received = false;
    if (last_agreed_.empty()) std::ranges::copy(in_buffer, staged.begin());
    for (std::size_t i = 0; i < last_agreed_.size(); ++i) {
      if (const std::byte own = staged[i]; own != last_agreed_[i]) {
        in_buffer[i] = own;
        has_received = true;
      } else if (in_buffer[i] != own) {
        staged[i] = in_buffer[i];
      }
    }
    if (has_received) copy(in_buffer, role::receive);
    last_agreed_ = std::move(in_buffer);
  }

  void copy(std::span<std::byte> packed, role towards) const {
    if (packed.empty()) return;
    copy_part(handle_, handle_.get_native_mem<::sycl::backend::opencl>(this->contents()).at(0),
              accessed_part{this->contents()}, sizeof(element_type), packed.data(), towards);
  }

  [[nodiscard]] element_type* native_pointer() const {
    constexpr auto level_zero = ::sycl::backend::ext_oneapi_level_zero;
    if (handle_.get_backend() != level_zero)
      throw ferry::error{"views::sycl knows the memory of OpenCL and of Level Zero only; use a host_accessor"};
    void* const first = handle_.get_native_mem<level_zero>(this->contents());
    if (!this->contents().empty() && location_of(first).device == host())
      throw ferry::error{
          "views::sycl was given memory of an unknown context; call ferry::sycl::device_of(queue) first"};
    return static_cast<element_type*>(first);
  }

  ::sycl::interop_handle handle_;
  mutable std::vector<std::remove_const_t<element_type>> staged_;
  mutable std::vector<std::byte> last_agreed_;
  mutable bool writes_back_ = false;
};

struct with_interop_handle {
  template <class T, int N, ::sycl::access_mode Mode, ::sycl::access::placeholder Placeholder, class Properties>
  [[nodiscard]] friend auto operator|(
      const ::sycl::accessor<T, N, Mode, ::sycl::target::device, Placeholder, Properties>& accessor,
      const with_interop_handle& task) {
    return in_a_host_task<std::remove_cvref_t<decltype(accessor)>>{accessor, task.handle};
  }

  ::sycl::interop_handle handle;
};

struct accessor_conversion {
  template <class T, int N, ::sycl::access_mode Mode>
  [[nodiscard]] friend auto operator|(const ::sycl::host_accessor<T, N, Mode>& accessor, accessor_conversion /*to*/) {
    return on_the_host<::sycl::host_accessor<T, N, Mode>>{accessor};
  }

  [[nodiscard]] with_interop_handle operator()(const ::sycl::interop_handle& handle) const { return {handle}; }
};

}  // namespace mpi::detail

namespace views {

/// `host_accessor | views::sycl`, or in a host task `accessor | views::sycl(interop_handle)`. An operation on the
/// latter must end within that task.
inline constexpr mpi::detail::accessor_conversion sycl;

}  // namespace views
}  // namespace ferry
