#pragma once

#include <string_view>
#include <type_traits>
#include <utility>

#include <ferry/array/array.hpp>
#include <ferry/array/deep_copy.hpp>
#include <ferry/array/jagged.hpp>

namespace ferry {
namespace detail {

template <class Container>
auto device_copy_for(std::string_view label, const device& on, Container& container) {
  if constexpr (nested_rows<Container>) {
    return jagged<std::remove_const_t<item_of<item_of<Container>>>>{label, on, sizes_of(container), uninitialised};
  } else {
    const auto elements = as_view(container);
    return array<std::remove_const_t<element_of<Container>>, decltype(elements)::rank>::allocate(
        {label, on, uninitialised}, elements.extents(), elements.strides(), stride_rule::in_the_same_order);
  }
}

}  // namespace detail

/// Binds a container that the program has to a copy on a device: an array, or a jagged one for nested rows. The copy
/// starts undefined. The container may move its elements, but must keep its shape. One that is passed as an lvalue
/// must outlive this.
template <class Container>
class mirrored {
  using container_type = std::remove_reference_t<Container>;
  using copy_type = decltype(detail::device_copy_for({}, host(), std::declval<container_type&>()));

 public:
  mirrored(std::string_view label, const device& on, Container&& container)
      : host_(std::forward<Container>(container)), copy_(detail::device_copy_for(label, on, host_)) {}

  [[nodiscard]] container_type& host_side() { return host_; }
  /// Writable if the container was passed as an lvalue, or is a span.
  [[nodiscard]] auto& host_side() const { return host_; }
  [[nodiscard]] const copy_type& device_side() const { return copy_; }
  /// Of the device's copy.
  [[nodiscard]] auto view() const { return copy_.view(); }

 private:
  Container host_;
  copy_type copy_;
};

template <class Container>
mirrored(std::string_view, const device&, Container&&) -> mirrored<Container>;

namespace detail {
template <class Type>
concept bound_pair = requires(Type& it) { it.device_side(); };
}  // namespace detail

// Each is a deep_copy for each pair.

template <class... Containers>
void to_device(const mirrored<Containers>&... pairs) {
  (deep_copy(pairs.device_side(), pairs.host_side()), ...);
}
template <class... Containers>
void to_device(queue& on, const mirrored<Containers>&... pairs) {
  (deep_copy(on, pairs.device_side(), pairs.host_side()), ...);
}
template <detail::bound_pair... Pairs>
void from_device(Pairs&... pairs) {
  (deep_copy(pairs.host_side(), pairs.device_side()), ...);
}
template <detail::bound_pair... Pairs>
void from_device(queue& on, Pairs&... pairs) {
  (deep_copy(on, pairs.host_side(), pairs.device_side()), ...);
}

}  // namespace ferry
