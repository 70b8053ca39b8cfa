#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <ferry/core/box.hpp>

namespace ferry {
namespace detail {

inline constexpr int max_data_rank = 4;

/// What all handles to one array share. Its destructor ends the array.
class data_owner;

/// A slice without its type. The ranges are in the array's indices.
struct data_slice {
  data_slice() = default;
  explicit data_slice(std::shared_ptr<data_owner> of, range a = {}, range b = {}, range c = {}, range d = {}) noexcept
      : owner(std::move(of)), ranges{a, b, c, d} {}
  // Range by range: in code that it takes for cold, such as main, GCC copies an array with a slow string instruction.
  data_slice(data_slice&& other) noexcept
      : data_slice(std::move(other.owner), other.ranges[0], other.ranges[1], other.ranges[2], other.ranges[3]) {}
  data_slice(const data_slice& other) noexcept
      : data_slice(other.owner, other.ranges[0], other.ranges[1], other.ranges[2], other.ranges[3]) {}
  data_slice& operator=(data_slice&&) = default;
  data_slice& operator=(const data_slice&) = default;
  ~data_slice() = default;

  std::shared_ptr<data_owner> owner;
  range ranges[max_data_rank];
};

const std::string& name_of(const data_slice& slice);
layout layout_of(const data_slice& slice);
int owner_of(const data_slice& slice);
std::vector<data_slice> blocks_of(const data_slice& slice, bool only_own);
data_slice flattened(const data_slice& slice);
data_slice retyped(const data_slice& slice, std::size_t element_size, std::size_t alignment);

/// Gives data its `slice`, with one range for each dimension.
template <class Data, class Dimensions>
struct data_slicing;

template <class Data, int... D>
struct data_slicing<Data, std::integer_sequence<int, D...>> {
  /// The part within the ranges, which count from the start of this slice.
  [[nodiscard]] Data slice(repeated<range, D>... part) const {
    const data_slice& whole = static_cast<const Data&>(*this).erased();
    const range* outer = whole.ranges;
    ((fits(part, outer[D].size()) ? void() : throw_bad_slice(name_of(whole), D, part, outer[D].size())), ...);
    data_slice inner = whole;
    ((inner.ranges[D] = {outer[D].begin + part.begin, outer[D].begin + part.end}), ...);
    return Data{std::move(inner)};
  }
};

}  // namespace detail

/// A shared handle to an array that a flow manages, or to a slice of one. Dropping the last handle to adopted memory
/// waits for its tasks, writes it back and ends the adoption; dropping the last one to created data waits for no task.
template <class T, int N = 1>
class data : public detail::data_slicing<data<T, N>, detail::dimensions<N>> {
  static_assert(N >= 1 && N <= detail::max_data_rank, "data has 1 to 4 dimensions");
  static_assert(std::is_trivially_copyable_v<T>, "the elements of data must be trivially copyable");

 public:
  using element_type = T;
  static constexpr int rank = N;

  /// A handle to nothing. Assign it to drop another.
  data() = default;
  explicit data(detail::data_slice slice) : slice_(std::move(slice)) {}

  /// A handle converts to one that can only be read.
  template <class U>
    requires(std::same_as<const U, T> && !std::same_as<U, T>)
  data(const data<U, N>& other) : slice_(other.erased()) {}

  [[nodiscard]] const std::string& label() const { return detail::name_of(slice_); }
  [[nodiscard]] index_t extent(int dimension) const { return slice_.ranges[dimension].size(); }
  [[nodiscard]] index_t size() const { return bounds().size(); }

  /// The indices of this slice within the whole array, in the array's memory order.
  [[nodiscard]] box<N> bounds() const {
    box<N> all;
    for (int d = 0; d < N; ++d) all[d] = slice_.ranges[d];
    all.order = detail::layout_of(slice_);
    return all;
  }

  /// The same elements in one dimension, in memory order. Throws if there are gaps between them.
  [[nodiscard]] data<T> flat() const { return data<T>{detail::flattened(slice_)}; }

  /// The same bytes as elements of another type. The extent of the dimension that is fastest in memory changes to suit.
  template <class U>
  [[nodiscard]] data<U, N> as() const {
    static_assert(std::is_const_v<U> || !std::is_const_v<T>, "data of const elements stays const as another type");
    return data<U, N>{detail::retyped(slice_, sizeof(U), alignof(U))};
  }

  /// The rank that owns its first element.
  [[nodiscard]] int owner() const { return detail::owner_of(slice_); }
  /// This slice, cut wherever its owner changes. The list is the same on all ranks.
  [[nodiscard]] std::vector<data> blocks() const { return typed(detail::blocks_of(slice_, false)); }
  /// Those of them that the calling rank owns.
  [[nodiscard]] std::vector<data> own_blocks() const { return typed(detail::blocks_of(slice_, true)); }

  explicit operator bool() const { return slice_.owner != nullptr; }

  [[nodiscard]] const detail::data_slice& erased() const& { return slice_; }
  [[nodiscard]] detail::data_slice&& erased() && { return std::move(slice_); }

 private:
  static std::vector<data> typed(const std::vector<detail::data_slice>& slices) {
    return {slices.begin(), slices.end()};
  }

  detail::data_slice slice_;
};

}  // namespace ferry
