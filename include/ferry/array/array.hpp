#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <ferry/array/storage.hpp>
#include <ferry/core/conversions.hpp>
#include <ferry/core/subview.hpp>
#include <ferry/core/view.hpp>

namespace ferry {
namespace detail {

/// Gives an array its `slice`, with one range for each dimension.
template <class Array, class Dimensions>
struct array_slicing;

template <class Array, int... D>
struct array_slicing<Array, std::integer_sequence<int, D...>> {
  /// The part within the ranges, indexed from 0. It shares the memory, and keeps it alive.
  [[nodiscard]] Array slice(repeated<range, D>... part) const {
    return subview(static_cast<const Array&>(*this), part...);
  }
};

}  // namespace detail

/// A shared, labelled owner of elements on one device. Kernels capture its view(), or the array itself. It may be
/// dropped while queued work still uses it.
template <class T, int N = 1>
class array : public detail::array_slicing<array<T, N>, detail::dimensions<N>> {
  static_assert(std::is_trivially_copyable_v<T>, "the elements of an array must be trivially copyable");
  static_assert(alignof(T) <= detail::memory_alignment, "devices align memory to at most 256 bytes");

 public:
  using element_type = T;
  static constexpr int rank = N;

  /// Has no elements.
  array() = default;

  /// The elements are T{} when this returns, unless the options say otherwise.
  array(std::string_view label, const ferry::device& device, indices<N> extents, layout order = layout::row_major)
      : array(label, device, extents, array_options{.order = order}) {}
  array(std::string_view label, const ferry::device& device, indices<N> extents, const array_options& options)
      : array(allocate({label, device, options}, extents, {}, detail::stride_rule::by_layout)) {}

  /// With positive strides, counted in elements, that give each index an element of its own.
  static array strided(std::string_view label, const ferry::device& device, indices<N> extents, indices<N> strides,
                       const array_options& options = {}) {
    return allocate({label, device, options}, extents, strides, detail::stride_rule::as_given);
  }

  /// Over memory that the program keeps owning, on any device.
  static array wrap(std::string_view label, const ferry::view<T, N>& memory) {
    return {detail::wrap_storage(label, detail::erase(memory)), memory};
  }

  /// An array converts to one that can only be read.
  template <class U>
    requires(std::same_as<const U, T> && !std::same_as<U, T>)
  array(const array<U, N>& other) : array(other.storage(), other.view()) {}

  array(const array&) = default;
  FERRY_KERNEL array(array&& other) noexcept : view_(other.view_) {
    FERRY_DETAIL_ON_HOST(storage_.swap(other.storage_); other.view_ = {};)
  }
  array& operator=(array other) noexcept {
    storage_.swap(other.storage_);
    std::swap(view_, other.view_);
    return *this;
  }
  ~array() = default;

  /// Outside a kernel, throws unless the host can reach the memory. Only FERRY_BOUNDS_CHECK checks the indices.
  template <bool Checked = detail::checks_bounds, std::integral... Index>
    requires(sizeof...(Index) == N)
  FERRY_KERNEL T& operator()(Index... index) const {
    FERRY_DETAIL_ON_HOST(if (!storage_.indexable()) detail::throw_not_on_host(storage().get());)
    return view_.template operator()<Checked>(index...);
  }

  [[nodiscard]] FERRY_KERNEL ferry::view<T, N> view() const { return view_; }
  [[nodiscard]] FERRY_KERNEL T* data() const { return view_.data(); }
  [[nodiscard]] FERRY_KERNEL index_t extent(int dimension) const { return view_.extent(dimension); }
  [[nodiscard]] FERRY_KERNEL index_t stride(int dimension) const { return view_.stride(dimension); }
  [[nodiscard]] FERRY_KERNEL const indices<N>& extents() const { return view_.extents(); }
  [[nodiscard]] FERRY_KERNEL const indices<N>& strides() const { return view_.strides(); }
  [[nodiscard]] FERRY_KERNEL index_t size() const { return view_.size(); }
  [[nodiscard]] FERRY_KERNEL box<N> bounds() const { return view_.bounds(); }

  [[nodiscard]] const std::string& label() const { return detail::or_nothing(storage()).label; }
  /// Where the elements are. For pinned memory that is the host.
  [[nodiscard]] const ferry::device& device() const { return detail::home_of(detail::or_nothing(storage())); }
  [[nodiscard]] memory_kind memory() const { return detail::or_nothing(storage()).options.memory; }
  /// Whether the host can reach the memory.
  [[nodiscard]] bool on_host() const { return detail::or_nothing(storage()).on_host; }

  // For Ferry's own use.

  array(std::shared_ptr<const detail::array_storage> storage, const ferry::view<T, N>& elements)
      : storage_(std::move(storage)), view_(elements) {}
  [[nodiscard]] const std::shared_ptr<const detail::array_storage>& storage() const { return storage_.get(); }

  static array allocate(const detail::array_request& request, indices<N> extents, indices<N> strides,
                        detail::stride_rule rule) {
    const detail::erased_view shape{nullptr, extents.values, strides.values, N, sizeof(T)};
    detail::choose_strides(request, shape, rule, strides.values);
    auto storage = detail::allocate_storage(request, shape, detail::initial_value<std::remove_const_t<T>>());
    T* elements = static_cast<T*>(storage->data());
    return array(std::move(storage), ferry::view<T, N>(elements, extents, strides));
  }

 private:
  detail::storage_share storage_;
  ferry::view<T, N> view_;
};

template <class T, int N>
inline constexpr bool detail::is_array<array<T, N>> = true;

/// As for a view. The result shares the memory, and keeps it alive.
template <class T, int N, detail::selector... Selectors>
[[nodiscard]] array<T, detail::rank_after<Selectors...>> subview(const array<T, N>& whole, Selectors... selectors) {
  return {whole.storage(), detail::select(whole.view(), whole.label().c_str(), selectors...)};
}

}  // namespace ferry
